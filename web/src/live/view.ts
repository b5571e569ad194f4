import { computed, signal } from "@preact/signals";
import type { Live, LiveChange, LiveView } from "../api/types";

/** The latest live view; null until the first one arrives. */
export const live = signal<LiveView | null>(null);

export const liveRows = computed(() => live.value?.sessions ?? []);

/** Rises with each whole view. Anything may have been missed before one, so screens re-read. */
export const snapshots = signal(0);

export function applyChange(view: LiveView, change: LiveChange): LiveView {
  const rows = new Map(view.sessions.map((row) => [row.id, row]));
  for (const id of change.removed) rows.delete(id);
  for (const row of change.sessions) rows.set(row.id, row);
  return {
    ...view,
    catalog_version: change.catalog_version,
    index: change.index,
    fleet: change.fleet ?? view.fleet,
    sessions: [...rows.values()],
  };
}

/** Orders the longest wait first. A wait of unknown length claims no place, so it goes last. */
export function byLongestWait(a: Live, b: Live): number {
  const start = (row: Live) => row.since ?? row.watched_since ?? Number.MAX_VALUE;
  return start(a) - start(b) || (a.id < b.id ? -1 : 1);
}
