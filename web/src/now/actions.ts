import { signal } from "@preact/signals";
import { notice } from "../answer/notice";
import { api } from "../api/client";
import { explain } from "../api/error";
import type { Live } from "../api/types";
import { listedRows } from "./rows";
import type { Row } from "./sections";
import { putAway } from "./selection";

/** The row whose snooze is being chosen, as it was when that began. */
export const snoozing = signal<Live | undefined>(undefined);

/** Names what a row shows. It differs once there is a new status or ask. */
export const stateOf = (row: Live) => `${row.id} ${row.status} ${row.since} ${row.ask?.id}`;

async function attempt(doing: string, task: () => Promise<unknown>): Promise<void> {
  try {
    await task();
  } catch (error) {
    notice.value = { title: `Could not ${doing}.`, text: explain(error) };
  }
}

/** Sends a request for each row, and then lets the rows go. */
const dealWith = (rows: Row[], doing: string, send: (row: Row) => unknown) =>
  attempt(doing, async () => {
    await Promise.all(rows.map(send));
    putAway(rows.map(({ id }) => id));
  });

export const markSeen = (...rows: Row[]) =>
  dealWith(rows, "mark as seen", (row) => row.seen || api.markSeen(row.id));

/** Leaves out what the filters hide, and what is snoozed. */
export const markAllSeen = () =>
  markSeen(...listedRows.value.filter((row) => row.status === "done" && !row.snoozed_until));

export const dismiss = (row: Live) => dealWith([row], "dismiss it", () => api.dismiss(row.id));

export function askSnooze(row: Live): void {
  snoozing.value = row;
}

export const snooze = (row: Live, until: number) =>
  dealWith([row], "snooze it", () => api.snooze(row.id, until));

export const wake = (row: Live) => attempt("wake it", () => api.snooze(row.id, 0));
