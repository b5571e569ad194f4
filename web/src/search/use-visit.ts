import { computed, type Signal, signal } from "@preact/signals";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { live, snapshots } from "../live/view";
import { cameByHistory } from "../shell/router";
import { findHits, type Query, queryInAddress } from "./api";
import { resultsWanted } from "./focus";
import { Search } from "./search";

/** A search as the reader has it, which Back returns to. */
export interface Visit {
  search: Search;
  /** The searches within one session that are unfolded, by its id. */
  unfolded: Signal<Record<string, Search>>;
}

let latest: Visit | undefined;

export const indexComplete = computed(() => live.value?.index.complete ?? true);

const within = (query: Query, session_id: string) => new Search({ ...query, session_id }, findHits);

/** Begins a visit, with those sessions unfolded that were when the page was last loaded. */
function begin(query: Query): Visit {
  const ids: string[] = history.state?.unfolded ?? [];
  const unfolded = signal(Object.fromEntries(ids.map((id) => [id, within(query, id)])));
  return { search: new Search(query, findHits), unfolded };
}

export const searchesOf = (visit: Visit) => [visit.search, ...Object.values(visit.unfolded.value)];

/** Folds or unfolds a session's other hits. */
export function toggleOthers({ search, unfolded }: Visit, id: string): void {
  const { [id]: open, ...rest } = unfolded.value;
  open?.stop();
  unfolded.value = open ? rest : { ...rest, [id]: within(search.query, id) };
  void unfolded.value[id]?.restart();
  history.replaceState({ ...history.state, unfolded: Object.keys(unfolded.value) }, "");
}

/**
 * Runs a query, and again when its words are submitted again, the tab is shown again, the index is
 * complete or the daemon is back. Until its first answer, `shown` is the visit before it, so that
 * typing does not blank the page.
 */
export function useVisit(query: Query): { visit: Visit; shown: Visit } {
  const key = JSON.stringify(query);
  const visit = useMemo(() => {
    if (!latest || !cameByHistory || JSON.stringify(latest.search.query) !== key) {
      latest = begin(query);
    }
    return latest;
  }, [key]);

  useEffect(() => {
    const run = () => {
      for (const search of searchesOf(visit)) void search.restart();
    };
    const runIfCurrent = () => {
      if (!document.hidden && JSON.stringify(queryInAddress()) === key) run();
    };
    let subscribed = false; // a signal tells a new subscriber of its present value
    const unsubscribe = resultsWanted.subscribe((wanted) => subscribed && wanted && runIfCurrent());
    subscribed = true;
    run();
    document.addEventListener("visibilitychange", runIfCurrent);
    return () => {
      unsubscribe();
      document.removeEventListener("visibilitychange", runIfCurrent);
      for (const search of searchesOf(visit)) search.stop();
    };
  }, [visit, indexComplete.value, snapshots.value]);

  const shown = useRef(visit);
  const { hits, error, requests } = visit.search.progress.value;
  if (hits || error !== undefined || requests > 1) shown.current = visit;
  return { visit, shown: shown.current };
}
