import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Entry, Gap, Gaps, PartialSpan } from "../api/types";
import { minute } from "../live/clock";
import { manyMachines } from "../live/fleet";
import { shortDay, timeWithSeconds } from "../text/format";
import { plain } from "../text/plain";
import { AgentMark } from "../ui/agent-mark";
import { Button } from "../ui/controls";
import { Place } from "../ui/place";
import { RowLink } from "../ui/row-link";
import { Section } from "../ui/section";
import { lookOf, StatusIcon } from "../ui/status";
import { groupBy } from "./group";
import type { Loaded } from "./record";
import {
  entered,
  gapLength,
  whatCameBefore,
  whatHappened,
  whatWasWatched,
  whyUnwatched,
} from "./words";

const STEP = 100;

/** Lays out entries, with the gaps and the spans that they cut from `since` on. Newest first. */
function linesOf(entries: Entry[], { gaps, spans }: Gaps, since: number) {
  const lines: { at: number; row: VNode }[] = entries.map((entry) => ({
    at: entry.ts,
    row: <EntryRow key={entry.id} entry={entry} partials={spans} />,
  }));
  for (const span of spans) {
    const at = span.gone_at ?? span.ended;
    if (span.cut && (span.gone_at || span.status !== "unknown") && at >= since) {
      lines.push({ at, row: <CutRow key={`${span.session_id} ${at}`} span={span} at={at} /> });
    }
  }
  for (const gap of gaps.filter(({ ended }) => ended >= since)) {
    lines.push({ at: gap.ended, row: <GapRow key={`${gap.machine} ${gap.began}`} gap={gap} /> });
  }
  return lines.sort((a, b) => b.at - a.at);
}

export function Entries(props: { loaded: Loaded; unwatched: Gaps; loadOlder: () => void }) {
  const { loaded, loadOlder } = props;
  const [limit, setLimit] = useState(STEP);
  const entries = loaded.entries.slice(0, limit);
  const hasMore = limit < loaded.entries.length || loaded.next !== null;
  const lines = linesOf(entries, props.unwatched, hasMore ? (entries.at(-1)?.ts ?? 0) : 0);
  const days = groupBy(lines, ({ at }) => shortDay(at));
  const today = shortDay(minute.value / 1000);
  const showMore = () => {
    if (limit + STEP > loaded.entries.length && loaded.next) loadOlder();
    setLimit(limit + STEP);
  };
  return (
    <>
      {[...days].map(([day, lines]) => (
        <Section key={day} title={day === today ? "Today" : day} label={`Changes on ${day}`}>
          <ul class="card rows">{lines.map(({ row }) => row)}</ul>
        </Section>
      ))}
      {hasMore && (
        <Button class="more" onClick={showMore}>
          Show older changes
        </Button>
      )}
    </>
  );
}

function EntryRow({ entry, partials }: { entry: Entry; partials: PartialSpan[] }) {
  return (
    <li class={`row entry ${lookOf(entered(entry))}`}>
      <time class="note">{timeWithSeconds(entry.ts)}</time>
      <Name of={entry} />
      <span class="event">
        <StatusIcon state={entered(entry)} />
        <strong>{whatHappened(entry)}</strong>
        {entry.detail && <span class="quiet clip">{plain(entry.detail)}</span>}
      </span>
      <span class="before note">{whatCameBefore(entry, partials)}</span>
    </li>
  );
}

function CutRow({ span, at }: { span: PartialSpan; at: number }) {
  const gone = span.gone_at !== undefined;
  return (
    <li class="row unwatched-line">
      <time class="note">{timeWithSeconds(at)}</time>
      <Name of={span} />
      <span class="event">
        <StatusIcon
          state={gone ? { status: "gone", outcome: "vanished" } : { status: "unknown" }}
        />
        <strong>{gone ? "Gone when watching resumed" : "Last watched"}</strong>
      </span>
      <span class="before note">{whatWasWatched(span)}</span>
    </li>
  );
}

function GapRow({ gap }: { gap: Gap }) {
  return (
    <li class="row unwatched-line">
      <time class="note">{timeWithSeconds(gap.ended)}</time>
      <span class="name clip">
        Watching resumed{manyMachines.value && ` on ${plain(gap.machine)}`}
      </span>
      <span class="event">
        <i class="gap-band" />
        <span class="quiet clip">{whyUnwatched(gap)}</span>
      </span>
      <span class="before note">unwatched {gapLength(gap)}</span>
    </li>
  );
}

function Name({ of }: { of: Entry | PartialSpan }) {
  return (
    <span class="name">
      <AgentMark client={of.client} />
      <RowLink id={of.session_id} session={of} />
      <span class="quiet clip">
        <Place
          machine={of.machine}
          directory={of.directory}
          project={of.project}
          branch={of.branch}
        />
      </span>
    </span>
  );
}
