import "./steer.css";
import { useCallback } from "preact/hooks";
import { acted } from "../answer/record";
import { SteadyButton } from "../answer/steady-button";
import { api } from "../api/client";
import type { Live } from "../api/types";
import { now } from "../live/clock";
import { moment } from "../text/format";
import { useCanAct } from "../ui/can-act";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";
import { useRead } from "../ui/use-read";

/** Offers a session that stopped at a limit a reply that goes at the reset. It shows nothing for any other. */
export function ContinueAt({ row }: { row: Live }) {
  // An agent may open a menu when it hits the limit.
  const resting = row.status === "done" || row.status === "idle" || row.reason === "dialog";
  if (!resting || row.outcome !== "rate_limited" || !row.reset_at) return null;
  return <Offer row={row} resetAt={row.reset_at} />;
}

function Offer({ row, resetAt }: { row: Live; resetAt: number }) {
  const canAct = useCanAct();
  const { failed, run } = useAction();
  const waiting = (row.queue?.length ?? 0) > (row.queue_held ?? 0);
  const read = useCallback(async () => (waiting ? api.queue(row.id) : []), [row.id, waiting]);
  const { value: items } = useRead(read, { after: [row.queue?.join(), row.queue_held] });
  const timed = items?.find((item) => item.not_before && !item.held);
  const act = (doing: string, request: () => Promise<unknown>) => () =>
    run(doing, () => request().finally(() => acted.value++));
  const send = () => api.send(row.id, { text: "Continue", not_before: resetAt });
  const offers = canAct && !waiting && row.can.includes("reply");
  if (!timed && !offers) return null;
  return (
    <div class="continue-at">
      {timed?.not_before && <span class="note">Continues at {moment(timed.not_before)}</span>}
      {timed && canAct && (
        <SteadyButton text onClick={act("cancel it", () => api.unqueue(row.id, timed.id))}>
          Cancel
        </SteadyButton>
      )}
      {offers && (
        <SteadyButton
          title="Send “Continue” once the limit has reset"
          onClick={act("queue it", send)}
        >
          {resetAt > now.value ? `Continue at ${moment(resetAt)}` : "Continue now"}
        </SteadyButton>
      )}
      {failed && <Failure {...failed} />}
    </div>
  );
}
