import { useState } from "preact/hooks";
import type { Entry } from "../api/types";
import { minute } from "../live/clock";
import { shortDay, timeWithSeconds } from "../text/format";
import { plain } from "../text/plain";
import { Button } from "../ui/controls";
import { Place } from "../ui/place";
import { RowLink } from "../ui/row-link";
import { Section } from "../ui/section";
import { lookOf, StatusIcon } from "../ui/status";
import type { Loaded } from "./record";
import { entered, whatCameBefore, whatHappened } from "./words";

const STEP = 100;

export function Entries({ loaded, loadOlder }: { loaded: Loaded; loadOlder: () => void }) {
  const [limit, setLimit] = useState(STEP);
  const days = new Map<string, Entry[]>();
  for (const entry of loaded.entries.slice(0, limit)) {
    const day = shortDay(entry.ts);
    days.set(day, [...(days.get(day) ?? []), entry]);
  }
  const today = shortDay(minute.value / 1000);
  const showMore = () => {
    if (limit + STEP > loaded.entries.length && loaded.next) loadOlder();
    setLimit(limit + STEP);
  };
  return (
    <>
      {[...days].map(([day, entries]) => (
        <Section key={day} title={day === today ? "Today" : day} label={`Changes on ${day}`}>
          <ul class="card rows">
            {entries.map((entry) => (
              <EntryRow key={entry.id} entry={entry} />
            ))}
          </ul>
        </Section>
      ))}
      {(limit < loaded.entries.length || loaded.next) && (
        <Button class="more" onClick={showMore}>
          Show older changes
        </Button>
      )}
    </>
  );
}

function EntryRow({ entry }: { entry: Entry }) {
  return (
    <li class={`row entry ${lookOf(entered(entry))}`}>
      <time class="note">{timeWithSeconds(entry.ts)}</time>
      <span class="name">
        <RowLink id={entry.session_id} session={entry} />
        <span class="quiet clip">
          <Place machine={entry.machine} directory={entry.directory} />
        </span>
      </span>
      <span class="event">
        <StatusIcon state={entered(entry)} />
        <strong>{whatHappened(entry)}</strong>
        {entry.detail && <span class="quiet clip">{plain(entry.detail)}</span>}
      </span>
      <span class="before note">{whatCameBefore(entry)}</span>
    </li>
  );
}
