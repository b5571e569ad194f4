import { useState } from "preact/hooks";
import { GroupDialog } from "../organise/group-dialog";
import { groups, groupWith } from "../organise/groups";
import { param, setParams } from "../shell/router";
import { project } from "../text/format";
import { plain } from "../text/plain";
import { useCanAct } from "../ui/can-act";
import { TextButton } from "../ui/controls";
import { MachineFilter, Segments, Select } from "../ui/filter";
import { ProjectFilter } from "./project-filter";

const VIEWS = [
  { value: "", label: "Current" },
  { value: "pinned", label: "Pinned" },
  { value: "archived", label: "Archived" },
];

function groupLabel(id: string): string {
  const group = groupWith(id);
  if (!group) return groups.value ? "A deleted group" : "…";
  return plain([group.name, project(group.directory)].filter(Boolean).join(" · "));
}

/** Chooses among current, pinned and archived sessions, and among the groups. */
export function LabelFilters() {
  const canAct = useCanAct();
  const [editing, setEditing] = useState(false);
  const [view, id] = [param("show"), param("group")];
  const [ids, chosen] = [groups.value?.map((group) => group.id) ?? [], groupWith(id)];
  return (
    <div class="actions label-filters">
      <Segments name="Show" param="show" options={VIEWS} chosen={view} usual="" />
      <ProjectFilter />
      <MachineFilter />
      {(ids.length > 0 || id) && (
        <Select
          class="button"
          name="Filter by group"
          param="group"
          none="Any group"
          values={chosen ? ids : [id, ...ids]}
          label={groupLabel}
        />
      )}
      {canAct && chosen && <TextButton onClick={() => setEditing(true)}>Edit group</TextButton>}
      {editing && chosen && (
        <GroupDialog
          group={chosen}
          deleted={() => setParams({ group: "" })}
          onClose={() => setEditing(false)}
        />
      )}
    </div>
  );
}
