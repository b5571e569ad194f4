import type { Live } from "../api/types";
import { byLongestWait } from "../live/view";

/** A live row as it is listed. A result that is `seen` still stands where it did before. */
export type Row = Live & { seen?: boolean };

export interface Section {
  name: string;
  rows: Row[];
}

const NAMES = {
  blocked: "Needs you",
  done: "Finished",
  working: "Working",
  idle: "Idle",
  unknown: "Status unknown",
};
const ORDER = Object.keys(NAMES);

const byUrgency = (a: Row, b: Row) =>
  ORDER.indexOf(a.status) - ORDER.indexOf(b.status) || byLongestWait(a, b);

/** Tells whether a row is a result that nobody has looked at or snoozed. */
export const isUnseen = (row: Row) => row.status === "done" && !row.seen && !row.snoozed_until;

export const needsYou = (row: Row) => row.status === "blocked" && !row.snoozed_until;

export const waits = (row: Row) => needsYou(row) || isUnseen(row);

export const canSnooze = (row: Row) => waits(row) || (row.seen === true && !row.snoozed_until);

/** Sorts rows into sections, by status unless `nameOf` is given. The most urgent comes first. */
export function sectionsOf(rows: Row[], nameOf = (row: Row) => NAMES[row.status]): Section[] {
  const sorted = rows.toSorted(byUrgency);
  return [...new Set(sorted.map(nameOf))].map((name) => ({
    name,
    rows: sorted.filter((row) => nameOf(row) === name),
  }));
}

/** Puts results that have been seen back as they were, unless their sessions have gone on since. */
export function withKept(rows: Live[], kept: Live[]): Row[] {
  const listed = new Map<string, Row>(rows.map((row) => [row.id, row]));
  for (const result of kept) {
    const row = listed.get(result.id);
    // The result of a session that has exited leaves the live view once it is seen.
    const rests = row
      ? row.status === "idle" && row.updated_at === result.updated_at
      : !result.connected;
    if (rests) listed.set(result.id, { ...result, snoozed_until: row?.snoozed_until, seen: true });
  }
  return [...listed.values()];
}
