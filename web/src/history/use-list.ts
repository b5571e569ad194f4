import { effect, untracked } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { api } from "../api/client";
import { live } from "../live/view";
import { readGroups } from "../organise/groups";
import { ListSync } from "./list-sync";

const PAGE_SIZE = 50;

export type Filters = {
  client: string;
  machine: string;
  project: string;
  q: string;
  changed: string;
  group: string;
  pinned?: true;
  archived?: true;
};

// The latest list outlives its page, so that Back from a session finds the same rows.
let latest: { key: string; sync: ListSync } | undefined;

/** Follows the session list for these filters. A change of filter starts over. */
export function useList(filters: Filters): ListSync {
  const key = JSON.stringify(filters);
  const sync = useMemo(() => {
    if (latest?.key !== key) {
      const readPage = (before?: string) => api.sessions({ limit: PAGE_SIZE, before, ...filters });
      const source = { readLive: api.live, readPage, readBeside: readGroups };
      latest = { key, sync: new ListSync({ ...source, archived: filters.archived }) };
    }
    return latest.sync;
  }, [key]);

  useEffect(() => {
    const stop = effect(() => {
      const view = live.value;
      if (view) untracked(() => sync.observe(view));
    });
    const pauseIfHidden = () => sync.setPaused(document.hidden);
    document.addEventListener("visibilitychange", pauseIfHidden);
    pauseIfHidden();
    // Without a live view nothing else would ask for the first list.
    if (!live.peek()) sync.refresh();
    return () => {
      stop();
      document.removeEventListener("visibilitychange", pauseIfHidden);
      sync.setPaused(true);
    };
  }, [sync]);

  return sync;
}
