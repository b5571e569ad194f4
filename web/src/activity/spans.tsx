import type { Gap } from "../api/types";
import { duration, moment } from "../text/format";
import { StatusIcon } from "../ui/status";
import type { Failure, Span } from "./lanes";
import { gapLength, whyUnwatched } from "./words";

/** The legend, in the order in which live lanes are listed. */
export const LEGEND: Record<Span["status"], string> = {
  blocked: "Blocked",
  failed: "Failed, unseen",
  done: "Finished, unseen",
  working: "Working",
  idle: "Idle",
  unknown: "Unknown",
};

export const percent = (part: number, whole: number) => `${((100 * part) / whole).toFixed(2)}%`;

/** Draws spans within a track that runs from start to end. */
export function Spans({ spans, start, end }: { spans: Span[]; start: number; end: number }) {
  return (
    <>
      {spans.map((span) => (
        <i
          key={`${span.status} ${span.start}`}
          class={`span ${span.status}`}
          title={describe(span)}
          style={{
            right: percent(end - span.end, end - start),
            width: percent(span.end - Math.max(span.start, start), end - start),
          }}
        />
      ))}
    </>
  );
}

interface Track {
  start: number;
  end: number;
}

export const FAILED = { status: "done", outcome: "error" } as const;

/** Marks where turns ended badly, however short the time until somebody looked. */
export function Failures({ failures, start, end }: Track & { failures: Failure[] }) {
  return (
    <>
      {failures
        .filter(({ at }) => at >= start)
        .map(({ at, name }) => (
          <i
            key={at}
            class="failure-mark"
            role="img"
            aria-label={`${name} at ${moment(at)}`}
            title={`${name} at ${moment(at)}`}
            style={{ left: `min(${percent(at - start, end - start)}, 100% - 8px)` }}
          >
            <StatusIcon state={FAILED} />
          </i>
        ))}
    </>
  );
}

/** Shades the stretches in which nobody watched. */
export function GapBands({ gaps, start, end }: Track & { gaps: Gap[] }) {
  return (
    <>
      {gaps
        .filter((gap) => gap.ended > start && gap.began < end)
        .map((gap) => (
          <i
            key={`${gap.machine} ${gap.began}`}
            class="gap-band"
            title={`Not watching for ${gapLength(gap)}, from ${moment(gap.began)}: ${whyUnwatched(gap)}`}
            style={{
              right: percent(Math.max(end - gap.ended, 0), end - start),
              width: percent(Math.min(gap.ended, end) - Math.max(gap.began, start), end - start),
            }}
          />
        ))}
    </>
  );
}

export const lengthOf = (seconds: number, partial: boolean | undefined) =>
  `${partial ? "at least " : ""}${duration(seconds)}`;

function describe({ status, start, end, partial }: Span): string {
  if (!Number.isFinite(start)) return `${LEGEND[status]} until ${moment(end)}`;
  return `${LEGEND[status]} for ${lengthOf(end - start, partial)}, from ${moment(start)}`;
}
