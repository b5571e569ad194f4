import { useRef } from "preact/hooks";
import type { Ask } from "../api/types";
import { Failure } from "../ui/states";
import { statusName } from "../ui/status";
import { Decision } from "./decision";
import { Detail, useReading } from "./detail";
import { notice } from "./notice";
import { Questions } from "./question";
import { useSteady } from "./steady";
import { useAnswer } from "./use-answer";

/** Answers one ask. Key it by the ask's id, so that neither a choice nor a tap reaches the next. */
export function AnswerForm({ sessionId, ask }: { sessionId: string; ask: Ask }) {
  const box = useRef<HTMLFieldSetElement>(null);
  const { steady, confirm } = useSteady(box);
  const { sent, send } = useAnswer(sessionId, ask);
  const reading = useReading(sessionId, ask);

  const guard = (event: MouseEvent) => {
    const decides = event.target instanceof Element && event.target.closest("[data-decision]");
    // A key press has no count of clicks. It goes to the focus, which never passes to another ask.
    if (!decides || event.detail === 0 || confirm()) return;
    event.preventDefault();
    event.stopPropagation();
    notice.value = {
      title: "Nothing was sent.",
      text: "That ask had only just appeared or moved. Read it, and tap again.",
    };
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
