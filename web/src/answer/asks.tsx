import "./answer.css";
import type { Ask, Live } from "../api/types";
import { Link, screenPath } from "../shell/router";
import { WhyNot } from "../steer/why-not";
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

/** Shows what a blocked session wants, with the means to answer it or else where to go. */
export function Asks({ row }: { row: Live; keyed?: boolean }) {
  const canAct = useCanAct();
  const asks = row.ask ? [row.ask, ...(row.more_asks ?? [])] : [];
  const stuck = canAct && (asks.length === 0 || asks.some((ask) => !ask.answerable));
  return (
    <div class="stack asks">
      {asks.map((ask) => (
        <div key={ask.id} class="ask">
          {ask.subagent && <p class="note">From the subagent {revealed(ask.subagent)}</p>}
          {ask.answerable && canAct ? (
            <AnswerForm sessionId={row.id} ask={ask} />
          ) : (
            <ShownOnly sessionId={row.id} ask={ask} />
          )}
        </div>
      ))}
      {stuck && <WhyNot row={row} to="answer" />}
      {stuck && row.can.includes("screen") && (
        <Link class="button to-screen" href={screenPath(row.id)}>
          Answer on its screen
        </Link>
      )}
      <p class="where note">
        <strong>{row.ask && isPlan(row.ask) ? "Has a plan to approve" : statusName(row)}</strong>{" "}
        {row.terminal ? (
          <>
            in <Terminal terminal={row.terminal} /> <GoToTerminal row={row} />
          </>
        ) : (
          !row.ask?.answerable && row.source !== "host" && "in its terminal"
        )}
      </p>
    </div>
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
