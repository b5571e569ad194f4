import { AwaySwitch } from "../away/switch";
import { lostAt } from "../live/clock";
import { outOfSight } from "../live/fleet";
import { liveRows } from "../live/view";
import { shortNames } from "../search/short-names";
import { param } from "../shell/router";
import { plural } from "../text/format";
import { useCanAct } from "../ui/can-act";
import { Filter } from "../ui/filter";
import { Menu, MenuItem } from "../ui/menu";
import { markAllSeen } from "./actions";
import { setFilters } from "./filters";
import { Machines } from "./machines";
import { grouped, listedRows, projects } from "./rows";
import { isUnseen, needsYou } from "./sections";

/** Says who waits, whatever the filters hide, above the list's controls. */
export function Head() {
  const canAct = useCanAct();
  const listing = liveRows.value.length > 0;
  return (
    <div class="inbox-head">
      <h1 aria-live="polite">{headline()}</h1>
      <div class="actions">
        {(projects.value.length > 1 || param("project")) && (
          <Filter
            name="Project"
            param="project"
            values={projects.value}
            label={shortNames(projects.value)}
            set={setFilters}
          />
        )}
        {canAct && <AwaySwitch />}
        {listing && (
          <Menu label="List options">
            <MenuItem
              checked={grouped.value}
              onClick={() => setFilters({ group: grouped.value ? "" : "project" })}
            >
              Group by project
            </MenuItem>
            {canAct && (
              <MenuItem disabled={!listedRows.value.some(isUnseen)} onClick={markAllSeen}>
                Mark all finished seen
              </MenuItem>
            )}
          </Menu>
        )}
      </div>
      <Machines rows={liveRows.value} />
    </div>
  );
}

function headline(): string {
  const blocked = liveRows.value.filter(needsYou).length;
  const done = liveRows.value.filter(isUnseen).length;
  const snoozed = liveRows.value.filter((row) => row.snoozed_until).length;
  if (blocked > 0) return `${plural(blocked, "agent")} ${blocked === 1 ? "needs" : "need"} you`;
  if (done > 0) return `${plural(done, "result")} to look at`;
  if (outOfSight.value) return `Somebody may be waiting: ${outOfSight.value}`;
  if (lostAt.value !== null) return "Somebody may be waiting: the daemon is lost";
  return snoozed > 0 ? "The rest is snoozed" : "Nobody is waiting on you";
}
