import { useState } from "preact/hooks";
import type { Gap, Gaps } from "../api/types";
import { now } from "../live/clock";
import { manyMachines } from "../live/fleet";
import { byLongestWait, liveRows } from "../live/view";
import { shortDay, timeOfDay } from "../text/format";
import { plain } from "../text/plain";
import { AgentMark } from "../ui/agent-mark";
import { TextButton } from "../ui/controls";
import { onChosenMachine } from "../ui/filter";
import { Place } from "../ui/place";
import { RowLink } from "../ui/row-link";
import { StatusIcon } from "../ui/status";
import { axisStart, ticks } from "./axis";
import { groupBy } from "./group";
import { buildLanes, type Lane, timeAwake } from "./lanes";
import type { Loaded } from "./record";
import { FAILED, Failures, GapBands, LEGEND, lengthOf, percent, Spans } from "./spans";

const FIRST_LANES = 16;

const rank = (status: string) => Object.keys(LEGEND).indexOf(status);

export function Chart(props: { loaded: Loaded; unwatched: Gaps; seconds: number }) {
  const { loaded, unwatched, seconds } = props;
  const [showAll, setShowAll] = useState(false);
  const end = Math.max(now.value, loaded.entries[0]?.ts ?? 0);
  // While older entries are not loaded, the time before the loaded ones is not drawn.
  const limit = Math.max(end - seconds, loaded.next ? (loaded.entries.at(-1)?.ts ?? 0) : 0);
  const live = liveRows.value
    .filter(onChosenMachine)
    .sort((a, b) => rank(a.status) - rank(b.status) || byLongestWait(a, b));
  const lanes = buildLanes(loaded.entries, live, end, unwatched.spans).filter(
    (lane) =>
      lane.live?.connected ||
      lane.spans.some((span) => span.end > limit) ||
      lane.failures.some(({ at }) => at > limit),
  );
  const start = axisStart(lanes, unwatched.gaps, limit, end);
  const gaps = unwatched.gaps.filter((gap) => gap.ended > start);
  const gapsOn = groupBy(gaps, (gap) => gap.machine);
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
      {[...gapsOn].map(([machine, gaps]) => (
        <div key={machine} class="lane unwatched">
          <span class="name quiet clip">
            Not watching{manyMachines.value && ` on ${plain(machine)}`}
          </span>
          <div class="track">
            <GapBands gaps={gaps} start={start} end={end} />
          </div>
        </div>
      ))}
      <ul>
        {(showAll ? lanes : lanes.slice(0, FIRST_LANES)).map((lane) => (
          <LaneRow
            key={lane.id}
            lane={lane}
            gaps={gapsOn.get(lane.machine) ?? []}
            start={start}
            end={end}
            marks={marks}
          />
        ))}
      </ul>
      <div class="legend">
        {Object.entries(LEGEND).map(([status, name]) => (
          <span key={status} class="key">
            <i class={`span ${status}`} /> {name}
          </span>
        ))}
        <span class="key">
          <StatusIcon state={FAILED} /> Failed, or ended in mid-turn
        </span>
        {gaps.length > 0 && (
          <span class="key">
            <i class="gap-band" /> Not watching
          </span>
        )}
        {lanes.length > FIRST_LANES && (
          <TextButton onClick={() => setShowAll(!showAll)}>
            {showAll ? "Show fewer" : `Show all ${lanes.length} sessions`}
          </TextButton>
        )}
      </div>
    </section>
  );
}

function LaneRow(props: { lane: Lane; gaps: Gap[]; start: number; end: number; marks: number[] }) {
  const { lane, start, end } = props;
  const spans = lane.spans.filter((span) => span.end > start);
  const waits = spans.filter((span) => span.status === "blocked");
  const blocked = waits.reduce((sum, span) => sum + timeAwake(span, start, props.gaps), 0);
  const partial = waits.some((span) => span.partial);
  return (
    <li class="lane row">
      <span class="name">
        <StatusIcon state={lane.live ?? { status: lane.exited ? "gone" : "unknown" }} />
        <AgentMark client={lane.client} />
        <RowLink id={lane.id} session={lane} />
        <span class="quiet clip">
          <Place machine={lane.machine} directory={lane.directory} branch={lane.branch} />
        </span>
      </span>
      <div class="track">
        {props.marks.map((at) => (
          <i key={at} class="gridline" style={{ left: percent(at - start, end - start) }} />
        ))}
        <GapBands gaps={props.gaps} start={start} end={end} />
        <Spans spans={spans} start={start} end={end} />
        <Failures failures={lane.failures} start={start} end={end} />
      </div>
      <span class="blocked-for">{blocked >= 1 && lengthOf(blocked, partial)}</span>
    </li>
  );
}
