import { manyMachines } from "../live/fleet";
import { project } from "../text/format";

/** Names where a session works: its project and branch, and its machine if there are several. */
export function Place(props: {
  machine: string;
  directory: string | null;
  project?: string | null;
  branch?: string | null;
}) {
  return (
    <span class="place clip">
      {manyMachines.value && <span class="machine">{props.machine}</span>}
      {project(props.project || props.directory)}
      {props.branch && <span class="quiet">/{props.branch}</span>}
    </span>
  );
}
