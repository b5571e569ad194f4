import { computed, signal } from "@preact/signals";
import { byLongestWait, liveRows } from "../live/view";
import { address, navigate, param, sessionPath } from "../shell/router";
import { wide } from "../shell/wide";

const ORDER = ["blocked", "done", "working", "idle", "unknown"];

/** The list's rows from top to bottom, without those that are filtered out or folded away. */
export const shownRows = computed(() =>
  liveRows.value.toSorted(
    (a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status) || byLongestWait(a, b),
  ),
);

/** The session that is shown beside the list. It is undefined where there is no such pane. */
export const chosenId = computed(() =>
  wide.value && address.value.pathname === "/" ? param("session") || undefined : undefined,
);

const chosenForUser = signal<string | undefined>(undefined);

/** Whether the chosen session was chosen for the user, who may not have looked at it. */
export const automatic = computed(() => chosenId.value === chosenForUser.value);

/** Shows a session: beside the list if there is room, else on its own page. It works from any page. */
export function choose(id: string): void {
  chosenForUser.value = undefined;
  navigate(wide.value ? `/?session=${encodeURIComponent(id)}` : sessionPath(id));
}

/** Moves on from the chosen session to the next that waits. With none, the choice stays. */
export function chooseNextWaiting(after: string): void {
  if (chosenId.value !== after) return;
  const next = shownRows.value.find(
    ({ id, status }) => id !== after && (status === "blocked" || status === "done"),
  );
  if (!next) return;
  choose(next.id);
  chosenForUser.value = next.id;
}
