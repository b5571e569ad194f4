import type { Gap } from "../api/types";
import type { Lane } from "./lanes";

const SHORTEST_AXIS_S = 300;
const STEPS_MIN = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440, 2880];

/** Starts the axis where the record does, but no earlier than a limit. */
export function axisStart(lanes: Lane[], gaps: Gap[], limit: number, now: number): number {
  let first = now - SHORTEST_AXIS_S;
  // A gap before all that happened would only squeeze the lanes.
  if (lanes.length === 0) first = Math.min(first, ...gaps.map((gap) => gap.began));
  for (const { spans, failures } of lanes) {
    for (const { at } of failures) first = Math.min(first, at);
    const span = spans[0];
    if (span) first = Math.min(first, Number.isFinite(span.start) ? span.start : span.end);
  }
  // The margin leaves room to see a span whose start is unknown.
  return Math.max(limit, first - (now - first) * 0.02);
}

/** Picks at most six round local times between two moments. */
export function ticks(start: number, end: number): number[] {
  const step = STEPS_MIN.find((minutes) => (end - start) / 60 / minutes < 6) ?? 10_080;
  const day = new Date(start * 1000);
  const found = new Set<number>();
  for (let minutes = 0; ; minutes += step) {
    const at =
      new Date(day.getFullYear(), day.getMonth(), day.getDate(), 0, minutes).getTime() / 1000;
    if (at > end) return [...found];
    if (at >= start) found.add(at);
  }
}
