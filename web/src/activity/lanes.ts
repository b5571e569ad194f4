import type { Entry, Gap, Live, PartialSpan } from "../api/types";
import { lookOf, statusName } from "../ui/status";
import { groupBy } from "./group";
import { entered, partialOf } from "./words";

/** A stretch of one session's time, in epoch seconds. */
export interface Span {
  /** A result that is unseen is "failed" if its turn ended badly. */
  status: Live["status"] | "failed";
  start: number;
  end: number;
  /** Whether it reaches into time that nobody watched, and may have been longer. */
  partial?: boolean;
}

/** A moment at which a turn ended badly. */
export interface Failure {
  at: number;
  name: string;
}

export interface Lane {
  id: string;
  title: string;
  client: string;
  /** Whether the last that we know of it is that it has gone. */
  exited: boolean;
  machine: string;
  /** Its project, or else its folder. */
  directory: string;
  branch?: string;
  live?: Live;
  /** Oldest first, never overlapping. One that began before all we know starts at -Infinity. */
  spans: Span[];
  failures: Failure[];
}

/** The end of one span. `exits` says that the session ended with it. */
interface Step {
  status?: Span["status"];
  since?: number;
  end: number;
  partial?: boolean;
  exits?: boolean;
}

/**
 * Makes a lane for each session that is live or has an entry or a partial span (given newest
 * first). Live sessions come first, in the order given, then the others by their latest entry.
 */
export function buildLanes(
  entries: Entry[],
  live: Live[],
  now: number,
  partials: PartialSpan[] = [],
): Lane[] {
  const rows = new Map(live.map((row) => [row.id, row]));
  const entriesOf = groupBy(entries, (entry) => entry.session_id);
  const partialsOf = groupBy(partials, (partial) => partial.session_id);
  const ids = new Set([...rows.keys(), ...entriesOf.keys(), ...partialsOf.keys()]);
  return [...ids].map((id) => {
    const [row, own, cut] = [rows.get(id), entriesOf.get(id) ?? [], partialsOf.get(id) ?? []];
    const about = row ?? own[0] ?? cut[0];
    const steps = stepsOf(own.toReversed(), cut);
    return {
      id,
      title: about?.title ?? "",
      client: about?.client ?? "",
      exited: steps.at(-1)?.exits === true,
      machine: about?.machine ?? "",
      directory: about?.project || (about?.directory ?? ""),
      branch: about?.branch,
      live: row,
      spans: spansOf(steps, row, now),
      failures: failuresOf(own, cut),
    };
  });
}

function failuresOf(entries: Entry[], partials: PartialSpan[]): Failure[] {
  const seen = entries
    .filter((entry) => lookOf(entered(entry)) === "failed" && entry.from !== "done")
    .map((entry) => ({ at: entry.ts, name: statusName(entered(entry)) }));
  const found = partials.flatMap(({ gone_at }) =>
    gone_at ? [{ at: gone_at, name: "Gone when watching resumed" }] : [],
  );
  return [...seen, ...found];
}

// An entry's `to` does not say how long that status held, because a restart of the daemon writes
// no entry. Only the next entry's prev_ms, a partial span or the live row does.
function stepsOf(entries: Entry[], partials: PartialSpan[]): Step[] {
  const steps = entries.map((entry, i): Step => {
    const before = entries[i - 1];
    const failed = entry.from === "done" && before && lookOf(entered(before)) === "failed";
    const partial = partialOf(entry, partials);
    return {
      status: failed ? "failed" : entry.from,
      since: entry.prev_ms === undefined ? partial?.began : entry.ts - entry.prev_ms / 1000,
      end: entry.ts,
      partial: partial !== undefined,
      exits: entry.to === "gone",
    };
  });
  for (const { cut, status, began, ended, gone_at } of partials) {
    if (cut) steps.push({ status, since: began, end: ended, partial: true });
    if (gone_at) steps.push({ end: gone_at, exits: true });
  }
  return steps.sort((a, b) => a.end - b.end);
}

function spansOf(steps: Step[], live: Live | undefined, now: number): Span[] {
  const spans: Span[] = [];
  let cursor = Number.NEGATIVE_INFINITY;
  let running = false;
  // An unseen result stays in the live view after its process has gone.
  const last: Step = live?.connected
    ? {
        status: lookOf(live) === "failed" ? "failed" : live.status,
        since: live.since ?? live.watched_since,
        end: now,
        partial: live.since === undefined,
      }
    : { end: now };

  for (const { status, since, end, partial, exits } of [...steps, last]) {
    const known = status !== undefined && since !== undefined;
    const start = known ? Math.min(Math.max(since, cursor), end) : end;
    const existed = running || (status !== undefined && !known);
    // Times are rounded to milliseconds on their way here; that is no hole.
    if (existed && start - cursor > 0.01) {
      spans.push({ status: "unknown", start: cursor, end: start });
    }
    if (known && end > start) spans.push({ status, start, end, partial });
    cursor = Math.max(cursor, end);
    running = !exits;
  }
  return spans;
}

/**
 * Fits one session's spans between two moments. The time before the first and after the last is
 * unknown; a gap between two, in which it was not running, stays a gap.
 */
export function between(spans: Span[], start: number, end: number): Span[] {
  const all: Span[] = [
    { status: "unknown", start, end: spans[0]?.start ?? end },
    ...spans,
    { status: "unknown", start: spans.at(-1)?.end ?? end, end },
  ];
  return all
    .map((span) => ({ ...span, start: Math.max(span.start, start), end: Math.min(span.end, end) }))
    .filter((span) => span.end - span.start > 0.01);
}

/** How many seconds of a span since `start` its machine was awake for, given that machine's gaps. */
export function timeAwake(span: Span, start: number, gaps: Gap[]): number {
  const from = Math.max(span.start, start);
  const asleep = gaps
    .filter((gap) => gap.cause === "asleep")
    .map((gap) => Math.max(Math.min(gap.ended, span.end) - Math.max(gap.began, from), 0))
    .reduce((sum, seconds) => sum + seconds, 0);
  return Math.max(span.end - from - asleep, 0);
}
