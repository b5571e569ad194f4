import type { Entry, Gap, PartialSpan } from "../api/types";
import { duration } from "../text/format";
import { statusName } from "../ui/status";

/** The status that an entry entered, in the shape that icons and names take. */
export const entered = (entry: Entry) => ({ ...entry, status: entry.to });

export function whatHappened(entry: Entry): string {
  if (entry.to === "idle" && entry.from === "done") return "Seen";
  if (entry.to === "idle" && entry.outcome === "cancelled") return "Cancelled";
  return statusName(entered(entry));
}

const LEFT = {
  working: "was working",
  blocked: "was blocked",
  done: "was unseen",
  idle: "was idle",
  unknown: "was unknown",
};

/** Tells of the status that an entry left: "was blocked 50m 12s". */
export function whatCameBefore(entry: Entry, partials: PartialSpan[] = []): string {
  const { from, prev_ms } = entry;
  if (from === undefined) return "first seen";
  const partial = partialOf(entry, partials);
  if (partial) return whatWasWatched(partial);
  if (prev_ms === undefined) return LEFT[from];
  return `${LEFT[from]} ${prev_ms < 1000 ? "under 1s" : duration(prev_ms / 1000)}`;
}

/** Finds the watched part of the span that an entry ends, if nobody saw that begin. */
export function partialOf(entry: Entry, partials: PartialSpan[]): PartialSpan | undefined {
  if (entry.prev_ms !== undefined || entry.from === undefined) return undefined;
  return partials.find(
    ({ cut, session_id, ended, status }) =>
      !cut && session_id === entry.session_id && ended === entry.ts && status === entry.from,
  );
}

/** Tells of a span that reaches into a gap: "was blocked at least 44s". */
export function whatWasWatched({ status, began, ended }: PartialSpan): string {
  return ended - began < 1 ? LEFT[status] : `${LEFT[status]} at least ${duration(ended - began)}`;
}

const CAUSES = {
  stopped: "whowaits was stopped",
  crashed: "whowaits was killed or crashed",
  asleep: "the machine slept, or whowaits was suspended",
};

export const whyUnwatched = (gap: Gap) => CAUSES[gap.cause];

export const gapLength = ({ began, ended }: Gap) =>
  ended - began < 1 ? "under 1s" : duration(ended - began);
