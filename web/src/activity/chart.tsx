import { useState } from "preact/hooks";
import { now } from "../live/clock";
import { byLongestWait, liveRows } from "../live/view";
import { duration, shortDay, timeOfDay } from "../text/format";
import { TextButton } from "../ui/controls";
import { onChosenMachine } from "../ui/filter";
import { Place } from "../ui/place";
import { RowLink } from "../ui/row-link";
import { StatusIcon } from "../ui/status";
import { axisStart, ticks } from "./axis";
import { buildLanes, type Lane, type Span } from "./lanes";
import type { Loaded } from "./record";
import { LEGEND, percent, Spans } from "./spans";

const FIRST_LANES = 16;

const rank = (status: string) => Object.keys(LEGEND).indexOf(status);

export function Chart({ loaded, seconds }: { loaded: Loaded; seconds: number }) {
  const [showAll, setShowAll] = useState(false);
  const end = Math.max(now.value, loaded.entries[0]?.ts ?? 0);
  // While older entries are not loaded, the time before the loaded ones is not drawn.
  const limit = Math.max(end - seconds, loaded.next ? (loaded.entries.at(-1)?.ts ?? 0) : 0);
  const live = liveRows.value
    .filter(onChosenMachine)
    .sort((a, b) => rank(a.status) - rank(b.status) || byLongestWait(a, b));
  const lanes = buildLanes(loaded.entries, live, end).filter(
    (lane) => lane.live?.connected || lane.spans.some((span) => span.end > limit),
  );
  const start = axisStart(lanes, limit, end);
  const marks = ticks(start, end);

  return (
    <section class="card chart" aria-label="Sessions over time">
      <div class="lane axis" aria-hidden="true">
        <div class="track">
          {marks.map((at) => (
            <span key={at} style={{ left: percent(at - start, end - start) }}>
              {new Date(at * 1000).toTimeString().startsWith("00:00")
                ? shortDay(at)
                : timeOfDay(at)}
            </span>
          ))}
        </div>
        <span class="blocked-for">Blocked</span>
      </div>
      <ul>
        {(showAll ? lanes : lanes.slice(0, FIRST_LANES)).map((lane) => (
          <LaneRow key={lane.id} lane={lane} start={start} end={end} marks={marks} />
        ))}
      </ul>
      <div class="legend">
        {Object.entries(LEGEND).map(([status, name]) => (
          <span key={status} class="key">
            <i class={`span ${status}`} /> {name}
          </span>
        ))}
        {lanes.length > FIRST_LANES && (
          <TextButton onClick={() => setShowAll(!showAll)}>
            {showAll ? "Show fewer" : `Show all ${lanes.length} sessions`}
          </TextButton>
        )}
      </div>
    </section>
  );
}

function LaneRow(props: { lane: Lane; start: number; end: number; marks: number[] }) {
  const { lane, start, end } = props;
  const spans = lane.spans.filter((span) => span.end > start);
  const shown = (span: Span) => span.end - Math.max(span.start, start);
  const blocked = spans
    .filter((span) => span.status === "blocked")
    .reduce((sum, span) => sum + shown(span), 0);
  return (
    <li class="lane row">
      <span class="name">
        <StatusIcon state={lane.live ?? { status: lane.exited ? "gone" : "unknown" }} />
        <RowLink id={lane.id} session={lane} />
        <span class="quiet clip">
          <Place machine={lane.machine} directory={lane.directory} />
        </span>
      </span>
      <div class="track">
        {props.marks.map((at) => (
          <i key={at} class="gridline" style={{ left: percent(at - start, end - start) }} />
        ))}
        <Spans spans={spans} start={start} end={end} />
      </div>
      <span class="blocked-for">{blocked >= 1 && duration(blocked)}</span>
    </li>
  );
}
