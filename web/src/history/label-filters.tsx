import { useState } from "preact/hooks";
import { GroupDialog } from "../organise/group-dialog";
import { groups, groupWith } from "../organise/groups";
import { param, setParams } from "../shell/router";
import { project } from "../text/format";
import { plain } from "../text/plain";
import { useCanAct } from "../ui/can-act";
import { MachineFilter } from "../ui/filter";

const VIEWS = [
  ["", "Current"],
  ["pinned", "Pinned"],
  ["archived", "Archived"],
] as const;

/** Chooses among current, pinned and archived sessions, and among the groups. */
export function LabelFilters() {
  const canAct = useCanAct();
  const [editing, setEditing] = useState(false);
  const [view, id] = [param("show"), param("group")];
  const [all, chosen] = [groups.value ?? [], groupWith(id)];
  return (
    <div class="actions label-filters">
      <fieldset aria-label="Show">
        {VIEWS.map(([value, label]) => (
          <button
            key={value}
            type="button"
            class="button"
            aria-pressed={value === view}
            onClick={() => setParams({ show: value })}
          >
            {label}
          </button>
        ))}
      </fieldset>
      <MachineFilter />
      {(all.length > 0 || id) && (
        <select
          class="button"
          aria-label="Filter by group"
          value={id}
          onChange={(event) => setParams({ group: event.currentTarget.value })}
        >
          <option value="">Any group</option>
          {id && !chosen && <option value={id}>{groups.value ? "A deleted group" : "…"}</option>}
          {all.map((group) => (
            <option key={group.id} value={group.id}>
              {plain([group.name, project(group.directory)].filter(Boolean).join(" · "))}
            </option>
          ))}
        </select>
      )}
      {canAct && chosen && (
        <button type="button" class="text-button" onClick={() => setEditing(true)}>
          Edit group
        </button>
      )}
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
