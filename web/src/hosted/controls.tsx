import "./hosted.css";
import { api } from "../api/client";
import type { Live } from "../api/types";
import { lostAt } from "../live/clock";
import { plain } from "../text/plain";
import { useCanAct } from "../ui/can-act";
import { TextButton } from "../ui/controls";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";
import { Composer } from "./composer";
import type { HostedSession } from "./session";

/** Drives a hosted session: prompts it, and cancels or closes it. */
export function Controls({ session, row }: { session: HostedSession; row: Live }) {
  const canAct = useCanAct();
  const error = session.error.value;
  const running = row.status === "working" || row.status === "blocked";
  return (
    <>
      {error !== undefined && lostAt.value === null && (
        <Failure doing="follow the session" error={error} retry={session.connect} />
      )}
      <Queue session={session} canAct={canAct} />
      {canAct && <Composer id={session.id} running={running} />}
    </>
  );
}

function Queue({ session, canAct }: { session: HostedSession; canAct: boolean }) {
  const { failed, run } = useAction();
  const queued = session.queue.value;
  if (queued.length === 0) return null;
  return (
    <>
      <ol class="card rows queue" aria-label="Queued prompts">
        {queued.map(({ id, text }) => (
          <li key={id}>
            <span class="tag">queued</span>
            <p class="verbatim">{plain(text)}</p>
            {canAct && (
              <TextButton
                onClick={() => run("remove the prompt", () => api.unqueue(session.id, id))}
              >
                Remove
              </TextButton>
            )}
          </li>
        ))}
      </ol>
      {failed && <Failure {...failed} />}
    </>
  );
}
