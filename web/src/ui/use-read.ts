import { signal } from "@preact/signals";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { snapshots } from "../live/view";
import { singleFlight } from "./single-flight";

/** For what no event announces. */
export const POLL = { everyMs: 5000 };

interface When {
  /** Values whose change makes it run again. */
  after?: unknown[];
  everyMs?: number;
}

/** Runs a task at once, and again when it changes or the daemon is back. A hidden tab does not poll. */
export function useRefresh(task: () => void, { after = [], everyMs }: When): void {
  useEffect(() => {
    task();
    const timer = everyMs && setInterval(() => document.hidden || task(), everyMs);
    return () => clearInterval(timer);
  }, [task, snapshots.value, ...after]);
}

/**
 * Keeps something read. A read that fails leaves the last good `value` in place. A new `read` starts
 * with none, and `latest` holds the one before until its own arrives.
 */
export function useRead<T>(read: () => Promise<T>, when: When = {}) {
  const { state, refresh } = useMemo(() => {
    const state = signal<{ value?: T; error?: unknown }>({});
    const refresh = singleFlight(async () => {
      try {
        state.value = { value: await read() };
      } catch (error) {
        state.value = { ...state.peek(), error };
      }
    });
    return { state, refresh };
  }, [read]);
  useRefresh(refresh, when);

  const latest = useRef<T | undefined>(undefined);
  latest.current = state.value.value ?? latest.current;
  return { ...state.value, latest: latest.current, refresh };
}
