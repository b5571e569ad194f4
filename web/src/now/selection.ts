import { batch, computed, effect, signal } from "@preact/signals";
import { type View, viewPath } from "../session/view";
import { address, navigate, param, setParams } from "../shell/router";
import { wide } from "../shell/wide";
import { listQuery } from "./filters";
import { kept, listedRows, shownRows } from "./rows";
import { waits } from "./sections";

const onNow = computed(() => address.value.pathname === "/");

/** What is shown while the address names no session: the first that waits, for as long as it does. */
const fallback = signal<string | undefined>(undefined);

/** The session that was last put in the address by moving on, not by the user. */
const movedOnTo = signal<string | undefined>(undefined);

/** The session that is shown beside the list. It is undefined where there is no such pane. */
export const chosenId = computed(() =>
  wide.value && onNow.value ? param("session") || fallback.value : undefined,
);

export const chosenRow = computed(() => listedRows.value.find(({ id }) => id === chosenId.value));

/** Whether the chosen session was chosen for the user, who may not have looked at it. */
export const automatic = computed(() => !param("session") || param("session") === movedOnTo.value);

/** The ids below the chosen row when it last waited. An answer moves it elsewhere in the list. */
let below: string[] = [];

effect(() => {
  const waiting = onNow.value && !param("session") ? shownRows.value.filter(waits) : [];
  if (!waiting.some(({ id }) => id === fallback.peek())) fallback.value = waiting[0]?.id;
});

effect(() => {
  const [row, rows] = [chosenRow.value, shownRows.value];
  if (row?.status !== "blocked" && row?.status !== "done") return;
  if (rows.includes(row)) below = rows.slice(rows.indexOf(row) + 1).map(({ id }) => id);
});

// Results that were read keep their places until the choice leaves the results.
effect(() => {
  const [row, before] = [chosenRow.value, kept.peek()];
  if (row?.status !== "done") {
    if (before.length > 0) kept.value = [];
  } else if (!row.seen && !before.includes(row)) {
    kept.value = [...before.filter(({ id }) => id !== row.id), row];
  }
});

function nowHref(params: Record<string, string> = {}): string {
  const query = [onNow.value && listQuery.value, new URLSearchParams(params).toString()];
  return query.some(Boolean) ? `/?${query.filter(Boolean).join("&")}` : "/";
}

/** The address of a session: beside the list if there is room, else its own page. */
export function hrefOf(id: string, view: View = "conversation"): string {
  if (!wide.value) return viewPath(id, view);
  return nowHref(view === "conversation" ? { session: id } : { session: id, view });
}

/** Shows a session, from any page. With `replace`, Back leaves out the one shown before. */
export function choose(id: string, { replace = false, href = hrefOf(id) } = {}): void {
  batch(() => {
    movedOnTo.value = undefined;
    navigate(href, { replace });
  });
}

/** Makes an automatic choice the user's own, since they have turned to it. */
export function confirmChoice(): void {
  const session = chosenId.value;
  if (!session || !automatic.value) return;
  batch(() => {
    movedOnTo.value = undefined;
    setParams({ session });
  });
}

/** Moves on from the chosen session to the next that waits. With none, the choice stays. */
export function chooseNextWaiting(after: string): void {
  if (chosenId.value !== after) return;
  const waiting = shownRows.value.filter((row) => row.id !== after && waits(row));
  const next = waiting.find(({ id }) => below.includes(id)) ?? waiting[0];
  if (!next) return;
  batch(() => {
    movedOnTo.value = next.id;
    navigate(hrefOf(next.id));
  });
}

/** Lets rows that the user has dealt with leave their places, and the pane. */
export function putAway(ids: string[]): void {
  const chosen = chosenId.value;
  if (chosen && ids.includes(chosen)) {
    if (ids.length === 1) chooseNextWaiting(chosen);
    if (chosenId.value === chosen) navigate(nowHref());
  }
  kept.value = kept.value.filter(({ id }) => id === chosenId.value || !ids.includes(id));
}
