import "./history.css";
import { useMemo, useRef, useState } from "preact/hooks";
import type { ClientTotal } from "../api/types";
import { minute } from "../live/clock";
import { live } from "../live/view";
import { SessionDialog } from "../organise/session-dialog";
import { Link, param } from "../shell/router";
import { useViewName } from "../shell/tab";
import { count, locale, plural } from "../text/format";
import { LoadMore } from "../ui/load-more";
import { Section } from "../ui/section";
import { Empty, Failure, Loading } from "../ui/states";
import { useAction } from "../ui/use-action";
import { ClientFilter, current, TextFilter } from "./filters";
import { LabelFilters } from "./label-filters";
import { type List, type Row, reached } from "./list";
import { HistoryRow } from "./row";
import { groupRows, timeGroups } from "./time-groups";
import { type Filters, useList } from "./use-list";
import { usePlace } from "./use-place";

export function HistoryPage() {
  useViewName("History");
  const filters = filtersInAddress();
  const sync = useList(filters);
  // The dialog is the page's, since an edit may move its row or take it away.
  const [organising, organise] = useState<Row>();
  const list = sync.list.value;
  const error = sync.error.value;

  const area = useRef<HTMLDivElement>(null);
  usePlace(area, {
    rows: list && list.running.length + reached(list).length,
    more: list?.next ? () => sync.loadMore() : undefined,
  });

  // The totals ignore filters, so they stay in place while a new filter loads.
  const clients = useRef<ClientTotal[]>([]);
  if (list) clients.current = list.clients;

  return (
    <>
      <div class="page-head">
        <h1>History</h1>
        {list && <p class="quiet">{howMany(list, filters)}</p>}
        <TextFilter
          name="q"
          label="Filter sessions"
          placeholder="Filter by title, folder or agent"
        />
        <TextFilter
          name="changed"
          label="Who changed this file"
          placeholder="Who changed a file?"
        />
      </div>
      <ClientFilter clients={clients.current} />
      <LabelFilters />
      {filters.q && (
        <p class="search-instead">
          <Link href={`/search?${new URLSearchParams({ q: filters.q })}`}>
            Search the conversations for “{filters.q}”
          </Link>
        </p>
      )}
      {error !== undefined && (
        <Failure doing="load the history" error={error} retry={() => sync.refresh()} />
      )}
      {!list && error === undefined && <Loading what="the history" />}
      <div ref={area}>{list && <Groups list={list} filters={filters} organise={organise} />}</div>
      {list?.next && (
        <More key={JSON.stringify(filters)} cursor={list.next} load={() => sync.loadMore()} />
      )}
      {organising && (
        <SessionDialog
          session={organising}
          changed={(session) =>
            sync.edited(organising.id, session && belongs(session, filters) ? session : undefined)
          }
          onClose={() => {
            organise(undefined);
            focusRow(organising.id);
          }}
        />
      )}
    </>
  );
}

function filtersInAddress(): Filters {
  const show = param("show");
  return {
    client: param("client"),
    machine: param("machine"),
    project: param("project"),
    q: param("q").trim(),
    changed: param("changed").trim(),
    group: param("group"),
    pinned: show === "pinned" || undefined,
    archived: show === "archived" || undefined,
  };
}

/** Counts the list, and says so if it is only a part of what the agents' cards count. */
function howMany({ total, running, clients }: List, { client, archived }: Filters): string {
  const listed = total + running.length;
  const counted = clients
    .filter((card) => !client || card.client === client)
    .reduce((sum, card) => sum + (archived ? (card.archived ?? 0) : current(card)), 0);
  const part = listed < counted ? ` of ${count(counted)}` : "";
  return plural(listed, "session") + part + (archived ? " archived" : "");
}

const belongs = (row: Row, { archived, pinned, group }: Filters) =>
  row.archived === Boolean(archived) && (row.pinned || !pinned) && (!group || row.group === group);

/** Gives the focus back to a row, which a dialog cannot do once the row has moved. */
function focusRow(id: string): void {
  const button = document.querySelector<HTMLElement>(`[data-session="${CSS.escape(id)}"]`);
  button?.focus({ preventScroll: true });
}

function Groups(props: { list: List; filters: Filters; organise: (row: Row) => void }) {
  const { list, filters, organise } = props;
  const at = minute.value;
  const groupOf = useMemo(() => timeGroups(new Date(at), locale), [at]);
  const pinned = filters.pinned ? [] : list.pinned;
  const onTop = new Set(pinned.map((row) => row.id));
  const rest = reached(list).filter((row) => !onTop.has(row.id));
  const groups = groupRows(rest, groupOf);

  if (groups.length + pinned.length + list.running.length === 0) return <Nothing {...filters} />;

  const sections = [
    { key: "running", title: "Running", rows: list.running },
    { key: "pinned", title: "Pinned", rows: pinned },
    ...groups,
  ].filter(({ rows }) => rows.length > 0);
  const unfinished = list.next === null ? undefined : groups.at(-1)?.key;

  return (
    <>
      {sections.map(({ key, title, rows }) => {
        const total = count(rows.length) + (key === unfinished ? "+" : "");
        const showDay = (row: Row) => key !== "yesterday" && groupOf(row.last_seen).key !== "today";
        return (
          <Section key={key} title={title} beside={<span class="count">{total}</span>}>
            <ul class="card rows">
              {rows.map((row) => (
                <HistoryRow key={row.id} row={row} showDay={showDay(row)} organise={organise} />
              ))}
            </ul>
          </Section>
        );
      })}
    </>
  );
}

function Nothing({ client, machine, project, q, changed, group, pinned, archived }: Filters) {
  if (live.value?.index.complete === false) {
    return <Empty title="Nothing so far">Your transcripts are still being read.</Empty>;
  }
  if (changed) {
    return (
      <Empty title="No session here edited that file">
        Give its whole path, or its last parts, such as src/cart.ts. What shell commands change is
        not recorded.
      </Empty>
    );
  }
  if (client || machine || project || q) {
    return (
      <Empty title="No session matches">The filter looks at titles, folders and agents.</Empty>
    );
  }
  if (group || pinned || archived) {
    const what = archived ? "archived" : pinned ? "pinned" : "filed";
    return (
      <Empty title={`Nothing is ${what}${group && " in this group"}`}>
        Sessions are pinned, grouped and archived with their Organise button.
      </Empty>
    );
  }
  return (
    <Empty title="No sessions yet">
      Sessions show here as your agents run. <Link href="/sources">Sources</Link> says where
      whowaits looks.
    </Empty>
  );
}

/** Loads the page at a cursor. After a failure only the reader retries. */
function More({ cursor, load }: { cursor: string; load: () => Promise<void> }) {
  const { busy, failed, run } = useAction();
  const start = () => run("load older sessions", load);
  if (failed) return <Failure {...failed} retry={start} />;
  return (
    <LoadMore load={start} busy={busy} loaded={cursor} ahead={300}>
      {busy ? "Loading…" : "Load older sessions"}
    </LoadMore>
  );
}
