import type { Live } from "../api/types";
import { costOf } from "../text/cost";
import { plain } from "../text/plain";

/** From here on a context window is worth a word in the list. */
const NEARLY_FULL = 80;

/** How a finished turn's tests went, what is queued, and what the session has used. */
export function Figures({ row }: { row: Live }) {
  const turn = row.status === "done" ? row.last_turn : undefined;
  const held = row.queue_held ?? 0;
  const queued = (row.queue?.length ?? 0) - held;
  const cost = costOf(row);
  return (
    <p class="note figures">
      {row.more_asks && row.more_asks.length > 0 && <span>{row.more_asks.length + 1} asks</span>}
      {queued > 0 && <span>{queued} queued</span>}
      {held > 0 && <span>{held} held</span>}
      {!row.connected && <span>exited</span>}
      {turn?.tests && (
        <span
          class={turn.tests === "passed" ? "tag good" : "tag failed"}
          title={plain(turn.test_command ?? "")}
        >
          tests {turn.tests}
        </span>
      )}
      {(row.context_percent ?? 0) >= NEARLY_FULL && <span>{row.context_percent}% context</span>}
      {cost && (
        <span class="cost clip" title="An estimate at API prices">
          {cost}
        </span>
      )}
    </p>
  );
}
