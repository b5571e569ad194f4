import { useLayoutEffect, useRef } from "preact/hooks";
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
import { LinkedAsk, linkedAsk } from "./linked-ask";

interface Props {
  /** Undefined until it has been read. A running session's controls need only its row. */
  session: Session | undefined;
  row: Live | undefined;
  hosted: HostedSession;
  toContinue: boolean;
  alone?: boolean;
}

/** Stays under every view: the status, and whatever can be done with the session now. */
export function Dock({ session, row, hosted, toContinue, alone }: Props) {
  const canAct = useCanAct();
  const ending = hosted.ending.value;
  const error = hosted.error.value;
  const waiting = useRef<HTMLDivElement>(null);
  // The next ask is read from its start, however far the last was scrolled.
  useLayoutEffect(() => void waiting.current?.scrollTo(0, 0), [row?.ask?.id]);
  const askId = linkedAsk();
  // On a phone, focus would raise the keyboard over the conversation. It would also take the keys
  // of the list, or of an ask.
  const autofocus =
    alone && row?.status !== "blocked" && isHosted(row) && !matchMedia("(pointer: coarse)").matches;
  return (
    <div class="dock">
      {askId !== undefined && <LinkedAsk sessionId={hosted.id} askId={askId} row={row} />}
      <div
        ref={waiting}
        class="stack scroller"
        tabIndex={row?.status === "blocked" ? 0 : undefined}
      >
        {row && <CurrentStatus row={row} />}
        {isHosted(row) && error !== undefined && lostAt.value === null && (
          <Failure doing="follow the session" error={error} retry={hosted.connect} />
        )}
        <Queue sessionId={hosted.id} row={row} />
        {ending && !row?.connected && (
          <p class={ending.died ? "failure" : "quiet"} role={ending.died ? "alert" : "status"}>
            {ending.text}
          </p>
        )}
        {canAct && !row?.connected && session && canContinue(session) && (
          <Continue session={session} atOnce={toContinue} />
        )}
      </div>
      {canAct && row?.connected && <Composer row={row} autofocus={autofocus} keyed />}
      {canAct && row?.connected && row.source === "host" && <Settings row={row} />}
    </div>
  );
}
