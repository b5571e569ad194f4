import "./steer.css";
import { useCallback } from "preact/hooks";
import { acted } from "../answer/record";
import { SteadyButton } from "../answer/steady-button";
import { api } from "../api/client";
import type { Live, Schemas } from "../api/types";
import { lostAt } from "../live/clock";
import { moment } from "../text/format";
import { plain } from "../text/plain";
import { useCanAct } from "../ui/can-act";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";
import { POLL, useRead } from "../ui/use-read";

/** Lists the prompts that are stored for a session, whether or not it is running. */
export function Queue({ sessionId, row }: { sessionId: string; row: Live | undefined }) {
  const read = useCallback(() => api.queue(sessionId), [sessionId]);
  const after = [row?.queue?.join(), row?.queue_held, row?.connected, acted.value];
  const { value: items = [], error, refresh } = useRead(read, { ...POLL, after });

  const replies = row?.can.includes("reply") ?? false;
  const expected = items.length > 0 || Boolean(row?.queue?.length);
  return (
    <>
      {items.length > 0 && (
        <ol class="card rows queue" aria-label="Queued prompts">
          {items.map((item) => (
            <Item key={item.id} sessionId={sessionId} item={item} replies={replies} />
          ))}
        </ol>
      )}
      {items.some(({ held }) => held) && (
        <p class="note">
          A held prompt goes only when you send it
          {!row?.connected && ", once the session runs again"}.
        </p>
      )}
      {expected && error !== undefined && lostAt.value === null && (
        <Failure doing="load the queue" error={error} retry={refresh} />
      )}
    </>
  );
}

function Item(props: { sessionId: string; item: Schemas["QueueItem"]; replies: boolean }) {
  const { sessionId, item, replies } = props;
  const canAct = useCanAct();
  const { failed, run } = useAction();
  const act = (doing: string, request: typeof api.unqueue) =>
    run(doing, () => request(sessionId, item.id).finally(() => acted.value++));
  return (
    <li>
      <p class="note">
        <span class="tag">{item.held ? "held" : "queued"}</span> from {plain(item.device)}{" "}
        <time>{moment(item.queued_at)}</time>
        {item.not_before && !item.held && `, goes at ${moment(item.not_before)}`}
      </p>
      {canAct && (
        // Keyed, so that Remove never turns into Send or Discard under a finger.
        <div key={`${item.held} ${replies}`} class="item-actions">
          {item.held && replies && (
            <SteadyButton text onClick={() => act("send it", api.sendQueued)}>
              Send
            </SteadyButton>
          )}
          <SteadyButton text onClick={() => act("remove it", api.unqueue)}>
            {item.held ? "Discard" : "Remove"}
          </SteadyButton>
        </div>
      )}
      <p class="verbatim">{plain(item.text)}</p>
      {item.problem && <p class="note problem">{plain(item.problem)}</p>}
      {failed && <Failure {...failed} />}
    </li>
  );
}
