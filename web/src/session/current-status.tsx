import { Asks } from "../answer/asks";
import type { Live } from "../api/types";
import { ContinueAt } from "../steer/continue-at";
import { Hint } from "../steer/hint";
import { plain } from "../text/plain";
import { Reset } from "../ui/reset";
import { Elapsed, lookOf, StatusIcon, statusName } from "../ui/status";

/** Ends the conversation with what the session is doing at this moment. */
export function CurrentStatus({ row }: { row: Live }) {
  return (
    <section class={`card current-status ${lookOf(row)}`} aria-label="Status">
      <StatusIcon state={row} />
      {row.status === "blocked" ? (
        <Asks row={row} />
      ) : (
        <p class={row.status === "working" ? "clip" : undefined}>
          <strong>{statusName(row)}</strong>{" "}
          {row.status === "working" && <span class="quiet">{plain(row.doing ?? "")}</span>}
          <Reset row={row} />
        </p>
      )}
      <Elapsed since={row.since} watched_since={row.watched_since} />
      <Hint row={row} />
      <ContinueAt row={row} />
    </section>
  );
}
