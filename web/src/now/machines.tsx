import type { Live } from "../api/types";
import { machines, manyMachines } from "../live/fleet";
import { param, setParams } from "../shell/router";
import { moment } from "../text/format";
import { plain } from "../text/plain";
import { Button } from "../ui/controls";
import { needsYou } from "./sections";

/** Shows how each machine is doing. Pressing one filters by it, and pressing it again stops. */
export function Machines({ rows }: { rows: Live[] }) {
  if (!manyMachines.value) return null;
  return (
    <fieldset class="machines" aria-label="Filter by machine">
      {machines.value.map(({ id, name, reachable, last_seen }) => {
        const chosen = [id, name].includes(param("machine"));
        const waiting = rows.filter((row) => row.machine_id === id && needsYou(row));
        return (
          <Button
            key={id}
            class={reachable ? undefined : "unreachable"}
            aria-pressed={chosen}
            onClick={() => setParams({ machine: chosen ? "" : id })}
          >
            {plain(name)}
            {waiting.length > 0 && <span class="quiet"> {waiting.length} waiting</span>}
            {!reachable && (
              <span class="quiet"> unreachable{last_seen && ` since ${moment(last_seen)}`}</span>
            )}
          </Button>
        );
      })}
    </fieldset>
  );
}
