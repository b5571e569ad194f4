import "./activity.css";
import { useMemo } from "preact/hooks";
import { api } from "../api/client";
import { refusedWith } from "../api/error";
import type { Gaps, Live, Session } from "../api/types";
import { now } from "../live/clock";
import { moment } from "../text/format";
import { StatusIcon } from "../ui/status";
import { between, buildLanes } from "./lanes";
import { type Loaded, TimelineRecord } from "./record";
import { FAILED, Failures, GapBands, LEGEND, lengthOf, Spans } from "./spans";
import { statusKey, useTimelineRefresh } from "./use-timeline-refresh";

interface Props {
  session: Session;
  row: Live | undefined;
}

/** One session's status from its start to its end, with the time spent in each. */
export function Strip({ session, row }: Props) {
  const record = useMemo(
    () =>
      new TimelineRecord(
        (before) => api.timeline({ session_id: session.id, limit: 500, before }),
        () => api.gaps({ session_id: session.id }),
      ),
    [session.id],
  );
  useTimelineRefresh(record, row && statusKey(row));
  const loaded = record.loaded.value;
  const error = record.error.value;
  if (loaded)
    return <Drawn session={session} row={row} loaded={loaded} unwatched={record.unwatched.value} />;
  if (error === undefined || refusedWith(error, "timeline_disabled")) return null;
  return <p class="quiet">Its status over time could not be loaded.</p>;
}

function Drawn({ session, row, loaded, unwatched }: Props & { loaded: Loaded; unwatched: Gaps }) {
  const { entries, next } = loaded;
  const oldest = entries.at(-1)?.ts ?? Infinity;
  // While older entries are not loaded, the time before the loaded ones is not drawn.
  const start = next ? oldest : Math.min(session.started_at, oldest);
  const end = Math.max(
    row?.connected ? now.value : session.last_seen,
    entries[0]?.ts ?? 0,
    ...unwatched.spans.map((span) => span.gone_at ?? span.ended),
  );
  const [lane] = buildLanes(entries, row ? [row] : [], end, unwatched.spans);
  const spans = between(lane?.spans ?? [], start, end);
  if (spans.length === 0) return null;
  return (
    <section class="strip" aria-label="Status over time">
      <div class="track">
        <GapBands gaps={unwatched.gaps} start={start} end={end} />
        <Spans spans={spans} start={start} end={end} />
        <Failures failures={lane?.failures ?? []} start={start} end={end} />
      </div>
      <p class="ends">
        <time>{moment(start)}</time> <time>{row?.connected ? "now" : moment(end)}</time>
      </p>
      <ul class="legend">
        {Object.entries(LEGEND).map(([status, name]) => {
          const own = spans.filter((span) => span.status === status);
          const total = own.reduce((sum, span) => sum + span.end - span.start, 0);
          const partial = own.some((span) => span.partial);
          return (
            total > 0 && (
              <li key={status} class="key">
                <i class={`span ${status}`} /> {name} {lengthOf(total, partial)}
              </li>
            )
          );
        })}
        {[...new Set(lane?.failures.map(({ name }) => name))].map((name) => (
          <li key={name} class="key">
            <StatusIcon state={FAILED} /> {name}
          </li>
        ))}
      </ul>
    </section>
  );
}
