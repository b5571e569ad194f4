import { useEffect, useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Live, Session } from "../api/types";
import { byLongestWait, liveRows } from "../live/view";
import { useCanAct } from "../ui/can-act";
import { Failure } from "../ui/states";
import { offers } from "./commands";
import { offeredBefore, paletteQuery } from "./dispatch";
import { isComposing } from "./event";
import { commandItem, type Item, liveItem, pageItems, pastItem, searchItem } from "./items";
import { matching } from "./match";

const TYPING_PAUSE_MS = 120;
const MOST_PAST = 8;
/** How many running sessions are listed before anything is typed. */
const FIRST_LIVE = 5;

const urgency = ({ status }: Live) => ["working", "done", "blocked"].indexOf(status);

/** Finds a session, a command or a page by a few words. */
export function Palette({ close }: { close: () => void }) {
  const id = useId();
  const field = useRef<HTMLInputElement>(null);
  const query = paletteQuery.value.trim();
  const near = useNearItems(query);
  const past = usePastSessions(query);
  const items = [
    ...near,
    ...past.sessions.map(pastItem).filter((item) => !near.some(({ id }) => id === item.id)),
    ...(query && !past.loading ? [searchItem(query)] : []),
  ];

  // The choice goes by id, so that Enter never runs what has slid into its place.
  const first = useMemo(() => items[0]?.id, [query, items.length > 0]);
  const [moved, setMoved] = useState<string>();
  const active = items.findIndex((item) => item.id === (moved ?? first));
  useLayoutEffect(() => field.current?.focus(), []);
  useLayoutEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [active]);

  const take = (item: Item) => {
    // The dialog must be gone first: it gives the focus back, and a command may want it.
    field.current?.closest("dialog")?.close();
    close();
    item.run();
  };
  const press = (event: KeyboardEvent) => {
    if (isComposing(event)) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      const to = event.key === "ArrowDown" ? active + 1 : Math.max(active, 0) - 1;
      setMoved(items.at(to % items.length)?.id);
    } else if (event.key === "Enter") {
      event.preventDefault();
      if (items[active] && !event.repeat) take(items[active]);
    }
  };

  return (
    <>
      <input
        ref={field}
        role="combobox"
        aria-label="Find a session, a command or a page"
        aria-expanded={items.length > 0}
        aria-controls={id}
        aria-activedescendant={active < 0 ? undefined : `${id}-${active}`}
        placeholder="Find a session, a command or a page"
        maxLength={200}
        autocomplete="off"
        spellcheck={false}
        value={paletteQuery.value}
        onInput={(event) => {
          paletteQuery.value = event.currentTarget.value;
          setMoved(undefined);
        }}
        onKeyDown={press}
      />
      <div id={id} role="listbox" aria-label="Matches" tabIndex={-1}>
        {items.map((item, i) => (
          // biome-ignore lint/a11y/useKeyWithClickEvents: the field takes the keys.
          <div
            key={item.id}
            id={`${id}-${i}`}
            role="option"
            tabIndex={-1}
            aria-selected={i === active}
            onClick={() => take(item)}
          >
            <span class="lead">{item.icon}</span>
            <span class="clip">{item.name}</span> <span class="aside">{item.aside}</span>
          </div>
        ))}
      </div>
      {past.loading && items.length === 0 && (
        <p class="note" role="status">
          Looking in past sessions…
        </p>
      )}
      {past.error !== undefined && <Failure doing="look in past sessions" error={past.error} />}
    </>
  );
}

/** Gives the matches that need no request: running sessions, commands and pages. */
function useNearItems(query: string): Item[] {
  const canAct = useCanAct();
  const acts = offers.value.filter(
    (offer) => offer.command.target && offeredBefore.includes(offer),
  );
  const others = offers.value.filter((offer) => !offer.command.target);
  const commands = [...acts, ...others].map(commandItem);
  const pages = pageItems(canAct);
  const sessions = [...liveRows.value]
    .sort((a, b) => urgency(b) - urgency(a) || byLongestWait(a, b))
    .slice(0, query ? undefined : FIRST_LIVE)
    .map(liveItem);
  // Of equal matches the harmless one leads: "a" and Enter is Activity, not Allow.
  return query
    ? matching([...sessions, ...pages, ...commands], query)
    : [...sessions, ...commands, ...pages];
}

function usePastSessions(q: string): { sessions: Session[]; loading?: boolean; error?: unknown } {
  const [found, setFound] = useState<{ q: string; sessions: Session[]; error?: unknown }>();
  useEffect(() => {
    if (!q) return;
    let wanted = true;
    const timer = setTimeout(async () => {
      const result = await api.sessions({ q, limit: MOST_PAST }).then(
        ({ sessions }) => ({ sessions }),
        (error) => ({ sessions: [], error }),
      );
      if (wanted) setFound({ q, ...result });
    }, TYPING_PAUSE_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [q]);
  return found?.q === q ? found : { sessions: [], loading: q !== "" };
}
