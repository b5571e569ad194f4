import { useRef } from "preact/hooks";
import type { Ask } from "../api/types";
import { Failure } from "../ui/states";
import { statusName } from "../ui/status";
import { Decision } from "./decision";
import { Detail, useReading } from "./detail";
import { Questions } from "./question";
import { useSteady } from "./steady";
import { useAnswer } from "./use-answer";

/** Answers one ask. Key it by the ask's id, so that neither a choice nor a tap reaches the next. */
export function AnswerForm({ sessionId, ask }: { sessionId: string; ask: Ask }) {
  const box = useRef<HTMLFieldSetElement>(null);
  const { steady, meant } = useSteady(box);
  const { sent, send } = useAnswer(sessionId, ask);
  const reading = useReading(sessionId, ask);

  const guard = (event: MouseEvent) => {
    const decides = event.target instanceof Element && event.target.closest("[data-decision]");
    if (!decides || meant(event)) return;
    event.preventDefault();
    event.stopPropagation();
  };

  return (
    <fieldset
      ref={box}
      class="stack answer"
      disabled={sent}
      aria-label={statusName({ status: "blocked", reason: ask.kind })}
      onClickCapture={guard}
    >
      {ask.questions?.length ? (
        <Questions questions={ask.questions} held={!steady} send={send} />
      ) : (
        <>
          <Detail ask={ask} reading={reading} />
          {reading.failed && <Failure {...reading.failed} />}
          <Decision ask={ask} reading={reading} held={!steady} send={send} />
        </>
      )}
    </fieldset>
  );
}
