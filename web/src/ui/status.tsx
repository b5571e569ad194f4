import "./status.css";
import type { Live, Outcome, Status } from "../api/types";
import { now } from "../live/clock";
import { duration, moment } from "../text/format";

/** A status as it is drawn: a turn that ended badly stands apart from one that ended well. */
export type Look = Status | "failed";

interface State {
  status: Status;
  reason?: Live["reason"];
  outcome?: Outcome;
  watched_since?: number;
}

export function lookOf({ status, outcome }: State): Look {
  if (outcome === "vanished" && (status === "done" || status === "gone")) return "failed";
  const failed = outcome === "error" || outcome === "rate_limited";
  return status === "done" && failed ? "failed" : status;
}

const REASONS = {
  permission: "Needs permission",
  question: "Asks a question",
  dialog: "Has a dialog open",
};

const NAMES: Record<Look, string> = {
  blocked: "Needs you",
  done: "Finished",
  failed: "Failed",
  working: "Working",
  idle: "Idle",
  unknown: "Status unknown",
  gone: "Exited",
};

export const GONE_UNWATCHED = "Ended in mid-turn, gone when watching resumed";

export function statusName(state: State): string {
  if (state.status === "blocked" && state.reason) return REASONS[state.reason];
  if (state.status === "done" && state.outcome === "rate_limited") return "Hit a rate limit";
  if (lookOf(state) === "failed" && state.outcome === "vanished") {
    return state.watched_since === undefined ? "Ended in mid-turn" : GONE_UNWATCHED;
  }
  return NAMES[lookOf(state)];
}

// Each look has a shape of its own, so that colour is never the only sign.
const GLYPHS: Record<Look, string> = {
  blocked: "M6.2 5.5v5m3.6-5v5",
  done: "m5 8.3 2.1 2.1L11 6",
  failed: "m5.7 5.7 4.6 4.6m0-4.6-4.6 4.6",
  working: "M8 1.75A6.25 6.25 0 0 1 14.25 8",
  idle: "",
  unknown: "",
  gone: "M5.5 8h5",
};

export function StatusIcon({ state }: { state: State }) {
  const look = lookOf(state);
  return (
    <svg class={`status-icon ${look}`} viewBox="0 0 16 16" role="img">
      <title>{statusName(state)}</title>
      <circle cx="8" cy="8" r="6.25" />
      <path d={GLYPHS[look]} />
    </svg>
  );
}

/** Ticks the time that a status has lasted. With nothing known of that, it shows nothing. */
export function Elapsed({ since, watched_since }: Pick<Live, "since" | "watched_since">) {
  if (since !== undefined) {
    return (
      <span class="elapsed" title={`Since ${moment(since)}`}>
        {duration(now.value - since)}
      </span>
    );
  }
  if (watched_since === undefined) return null;
  return (
    <span class="elapsed" title={`Since before ${moment(watched_since)}`}>
      <small>at least</small> {duration(now.value - watched_since)}
    </span>
  );
}
