import { GoToTerminal } from "../answer/go-to-terminal";
import type { Live, Session } from "../api/types";
import { Link, sessionPath } from "../shell/router";
import { costOf } from "../text/cost";
import { dollars, titleOf } from "../text/format";
import { modelLabel, reporterOf } from "../text/names";
import { plain } from "../text/plain";
import { AgentMark } from "../ui/agent-mark";
import { useCanAct } from "../ui/can-act";
import { Button } from "../ui/controls";
import { Place } from "../ui/place";
import { lookOf, StatusIcon, statusName } from "../ui/status";
import { SessionMenu } from "./menu";

interface Props {
  /** The stored session, or until that has been read its live row. */
  named: Session | Live;
  session: Session | undefined;
  row: Live | undefined;
  /** Whether to offer a way back to the list. */
  back?: boolean;
  details: boolean;
  showDetails: (shown: boolean) => void;
  /** Opens the search of the conversation, if that is shown. */
  find?: () => void;
  /** Called once the session is renamed or filed. */
  changed: () => void;
}

/** Keeps a session's title, status and main facts in view. */
export function Heading({ named, session, row, back, details, showDetails, ...menu }: Props) {
  const canAct = useCanAct();
  const title = titleOf(named);
  const spent = row?.cost_usd === undefined ? named : row;
  return (
    <header class="session-heading">
      {back && (
        <Link href={row ? "/" : "/history"} class="back">
          <svg class="icon" viewBox="0 0 16 16" role="img" aria-label="Back to the list">
            <path d="M10 3 5 8l5 5" />
          </svg>
        </Link>
      )}
      <h1 class="clip" title={title}>
        {title}
      </h1>
      <div class="heading-actions">
        {row && <GoToTerminal row={row} keyed />}
        {canAct &&
          (row?.status === "done" || row?.status === "idle") &&
          row.can.includes("reply") && (
            <Button primary class="reply" onClick={focusComposer}>
              Reply
            </Button>
          )}
        <Button subtle aria-expanded={details} onClick={() => showDetails(!details)}>
          <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
            <circle cx="8" cy="8" r="6.25" />
            <path d="M8 7.5V11m0-6v.01" />
          </svg>
          <span class="label">Details</span>
        </Button>
        <SessionMenu session={session} row={row} {...menu} />
      </div>
      <p class="facts note">
        {row && (
          <span class={`status ${lookOf(row)}`}>
            <StatusIcon state={row} /> <span class="clip">{statusName(row)}</span>
          </span>
        )}
        <span class="where">
          <AgentMark client={named.client} /> <Place {...(row ?? named)} />
        </span>
        {reporterOf(row) && <span>{reporterOf(row)}</span>}
        {session?.parent_id && !session.orphan && (
          <Link href={sessionPath(session.parent_id)}>Parent session</Link>
        )}
        {spent.cost_usd !== undefined && (
          <span title={`${costOf(spent)}, an estimate at API prices`}>
            {dollars(spent.cost_usd)}
            {Boolean(spent.unpriced_tokens) && "+"}
          </span>
        )}
        {session?.model && <span title={plain(session.model)}>{modelLabel(session.model)}</span>}
      </p>
    </header>
  );
}

const focusComposer = () =>
  document.querySelector<HTMLElement>(".dock .composer textarea")?.focus();
