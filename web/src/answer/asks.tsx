import "./answer.css";
import type { Ask, Live } from "../api/types";
import { useViewHref } from "../session/view";
import { Link } from "../shell/router";
import { WhyNot } from "../steer/why-not";
import { project } from "../text/format";
import { revealed } from "../text/plain";
import { useCanAct } from "../ui/can-act";
import { TextButton } from "../ui/controls";
import { Failure } from "../ui/states";
import { statusName } from "../ui/status";
import { Terminal } from "../ui/terminal";
import { Detail, useReading } from "./detail";
import { AnswerForm } from "./form";
import { GoToTerminal } from "./go-to-terminal";
import { isPlan } from "./options";

/**
 * Shows what a blocked session wants, with the means to answer it or else where to go. If `keyed`,
 * it is the page's own session, and the keys answer its first ask.
 */
export function Asks({ row, keyed }: { row: Live; keyed?: boolean }) {
  const canAct = useCanAct();
  const asks = row.ask ? [row.ask, ...(row.more_asks ?? [])] : [];
  const stuck = canAct && (asks.length === 0 || asks.some((ask) => !ask.answerable));
  const first = asks.find((ask) => ask.answerable);
  const screen = useViewHref(row.id, "screen");
  return (
    <div class="stack asks">
      {asks.length === 0 && <Heading row={row} />}
      {asks.map((ask) => (
        <div key={ask.id} class="ask">
          <Heading row={row} ask={ask} />
          {ask.answerable && canAct ? (
            <AnswerForm row={row} ask={ask} keyed={keyed && ask === first} />
          ) : (
            <ShownOnly sessionId={row.id} ask={ask} />
          )}
        </div>
      ))}
      {stuck && <WhyNot row={row} to="answer" />}
      {stuck && (
        <div class="actions elsewhere">
          {row.can.includes("screen") && (
            <Link class="button" href={screen}>
              Answer on its screen
            </Link>
          )}
          {!keyed && <GoToTerminal row={row} />}
        </div>
      )}
    </div>
  );
}

function Heading({ row, ask }: { row: Live; ask?: Ask }) {
  const state = { ...row, reason: ask?.kind ?? row.reason };
  return (
    <p class="ask-heading note">
      <strong>{ask && isPlan(ask) ? "Has a plan to approve" : statusName(state)}</strong>{" "}
      <Where row={row} ask={ask} />
      {ask?.subagent && <> · From the subagent {revealed(ask.subagent)}</>}
    </p>
  );
}

/** Says where to go for an ask that cannot be answered here, and else where a command would run. */
function Where({ row, ask }: { row: Live; ask?: Ask }) {
  if (ask?.answerable) {
    const runs = ask.action?.kind === "command" && row.directory;
    return runs ? <span title={row.directory}>to run in {project(row.directory)}</span> : null;
  }
  if (!row.terminal) return row.source === "host" ? null : <>in its terminal</>;
  return (
    <>
      in <Terminal terminal={row.terminal} />
    </>
  );
}

function ShownOnly({ sessionId, ask }: { sessionId: string; ask: Ask }) {
  const reading = useReading(sessionId, ask);
  return (
    <div class="stack answer">
      <Detail ask={ask} reading={reading} />
      {!reading.whole && <TextButton onClick={reading.showAll}>Read all</TextButton>}
      {reading.failed && <Failure {...reading.failed} />}
      {ask.options.length > 0 && (
        <p class="quiet">Options: {ask.options.map(({ label }) => revealed(label)).join(" · ")}</p>
      )}
    </div>
  );
}
