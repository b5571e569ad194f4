import type { Live, Session } from "../api/types";
import { Continue } from "../hosted/continue";
import { canContinue } from "../hosted/continuing";
import type { HostedSession } from "../hosted/session";
import { Settings } from "../hosted/settings";
import { lostAt } from "../live/clock";
import { isHosted } from "../live/fleet";
import { Composer } from "../steer/composer";
import { Queue } from "../steer/queue";
import { useCanAct } from "../ui/can-act";
import { Failure } from "../ui/states";
import { CurrentStatus } from "./current-status";
import { useStayAtEnd } from "./use-scroll";

interface Props {
  /** Undefined until it has been read. A running session's controls need only its row. */
  session: Session | undefined;
  row: Live | undefined;
  hosted: HostedSession;
  toContinue: boolean;
}

/** What follows the conversation: the status, and whatever can be done with the session now. */
export function Dock({ session, row, hosted, toContinue }: Props) {
  const canAct = useCanAct();
  const ending = hosted.ending.value;
  const error = hosted.error.value;
  useStayAtEnd(`${canAct} ${ending?.text}`);
  // On a phone, focus would raise the keyboard over the conversation.
  const autofocus = isHosted(row) && !matchMedia("(pointer: coarse)").matches;
  return (
    <div class="stack dock">
      {row && <CurrentStatus row={row} />}
      {isHosted(row) && error !== undefined && lostAt.value === null && (
        <Failure doing="follow the session" error={error} retry={hosted.connect} />
      )}
      <Queue sessionId={hosted.id} row={row} />
      {canAct && row?.connected && <Composer row={row} autofocus={autofocus} />}
      {canAct && row?.connected && row.source === "host" && <Settings row={row} />}
      {ending && !row?.connected && (
        <p class={ending.died ? "failure" : "quiet"} role={ending.died ? "alert" : "status"}>
          {ending.text}
        </p>
      )}
      {canAct && !row?.connected && session && canContinue(session) && (
        <Continue session={session} atOnce={toContinue} />
      )}
    </div>
  );
}
