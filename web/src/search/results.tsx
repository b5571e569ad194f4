import { useLayoutEffect, useRef } from "preact/hooks";
import { usePlace } from "../history/use-place";
import { count } from "../text/format";
import { TextButton } from "../ui/controls";
import { LoadMore } from "../ui/load-more";
import { Empty, Failure } from "../ui/states";
import type { Query } from "./api";
import { clearFilters, isFiltered } from "./filters";
import { moveInResults, resultsWanted } from "./focus";
import { Result } from "./result";
import type { Search } from "./search";
import { indexComplete, searchesOf, useVisit } from "./use-visit";

export function Results({ query }: { query: Query }) {
  const { visit, shown } = useVisit(query);
  const { hits, next, error, requests } = shown.search.progress.value;
  const outdated = shown !== visit;
  const area = useRef<HTMLElement>(null);

  const settled = searchesOf(visit).every((search) => {
    const { hits, requests } = search.progress.value;
    return hits && requests === 0;
  });
  usePlace(area, {
    rows: settled ? hits?.length : undefined,
    more: next && error === undefined ? () => visit.search.more() : undefined,
  });

  useLayoutEffect(() => {
    if (!visit.search.progress.peek().hits) scrollTo(0, 0);
  }, [visit]);
  useLayoutEffect(() => {
    if (!resultsWanted.value || outdated || (!hits && error === undefined)) return;
    resultsWanted.value = false;
    area.current?.querySelector("a")?.focus();
  }, [resultsWanted.value, outdated, hits, error]);

  return (
    <section
      ref={area}
      class="results"
      aria-label="Results"
      aria-busy={outdated}
      onKeyDown={(event) => moveInResults(event, event.currentTarget)}
    >
      <p class="note" role="status">
        {hits ? tally(hits.length, next !== undefined) : error === undefined && searching(requests)}
        {!indexComplete.value &&
          " Your history is still being read, so some may be missing. This search runs again when it is."}
      </p>
      {hits?.length === 0 && <Nothing query={shown.search.query} />}
      {hits && hits.length > 0 && (
        <ul class="card rows">
          {hits.map((hit) => (
            <Result key={hit.session_id} hit={hit} visit={shown} />
          ))}
        </ul>
      )}
      {error !== undefined ? (
        <Failure doing="search" error={error} retry={() => void visit.search.more()} />
      ) : (
        next && !outdated && <More search={visit.search} />
      )}
    </section>
  );
}

const searching = (requests: number) =>
  requests > 1 ? "Nothing yet. Searching older sessions…" : "Searching…";

function tally(found: number, more: boolean): string {
  if (found === 0) return "No sessions.";
  if (found === 1 && !more) return "1 session.";
  return `${count(found)}${more ? "+" : ""} sessions, the last active first.`;
}

function Nothing({ query }: { query: Query }) {
  return (
    <Empty title={indexComplete.value ? "Nothing matches" : "Nothing so far"}>
      {/\S\s+\S/.test(query.q) ? "All the words must be in one message." : "Try another word."}{" "}
      {isFiltered() && <TextButton onClick={clearFilters}>Search without the filters</TextButton>}
    </Empty>
  );
}

/** Reads on while it is in or near the window, so that short pages still fill the screen. */
function More({ search }: { search: Search }) {
  const progress = search.progress.value;
  const busy = progress.requests > 0;
  const more = () => void (search.progress.peek().requests > 0 || search.more());
  return (
    <LoadMore load={more} busy={busy} loaded={progress} ahead={400}>
      {busy ? "Searching older sessions…" : "Search older sessions"}
    </LoadMore>
  );
}
