import { useCommands } from "../keys/commands";
import { wide } from "../shell/wide";
import { useCanAct } from "../ui/can-act";
import { askSnooze, dismiss, markAllSeen, markSeen, stateOf, wake } from "./actions";
import { setFilters } from "./filters";
import { grouped, listedRows, shownRows } from "./rows";
import { canSnooze, isUnseen } from "./sections";
import { choose, chosenId, chosenRow } from "./selection";

/** Offers the list's keys. */
export function useListCommands(): void {
  const canAct = useCanAct();
  const row = canAct ? chosenRow.value : undefined;
  const target = row && stateOf(row);
  const unseen = listedRows.value.filter(isUnseen);
  useCommands(
    { name: "Next session", keys: ["j", "ArrowDown"], repeats: true, run: () => step(1) },
    { name: "Previous session", keys: ["k", "ArrowUp"], repeats: true, run: () => step(-1) },
    row?.status === "done" && { name: "Mark seen", keys: ["e"], target, run: () => markSeen(row) },
    canAct &&
      unseen.length > 0 && {
        name: "Mark all finished seen",
        keys: ["E"],
        // The newest result, so that one which has only just come in is not swept away.
        target: String(
          Math.max(...listedRows.value.map((r) => (r.status === "done" && r.since) || 0)),
        ),
        run: markAllSeen,
      },
    row && canSnooze(row) && { name: "Snooze", keys: ["z"], target, run: () => askSnooze(row) },
    row?.snoozed_until !== undefined && { name: "Wake", keys: ["z"], target, run: () => wake(row) },
    row?.can_dismiss && { name: "Dismiss", run: () => dismiss(row) },
    {
      name: grouped.value ? "Group by status" : "Group by project",
      run: () => setFilters({ group: grouped.value ? "" : "project" }),
    },
  );
}

/** Moves the choice by one row. With no pane to show it in, the focus moves. */
function step(by: 1 | -1): void {
  const links = [...document.querySelectorAll<HTMLElement>(".live-row .row-link")];
  const focused = links.findIndex((link) => link.closest(".live-row:focus-within"));
  const at = wide.value ? shownRows.value.findIndex(({ id }) => id === chosenId.value) : focused;
  const to = at < 0 ? 0 : at + by;
  const next = shownRows.value[to];
  if (!next) return;
  if (focused >= 0 || !wide.value) links[to]?.focus();
  if (wide.value) choose(next.id, { replace: true });
}
