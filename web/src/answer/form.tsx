import { useRef } from "preact/hooks";
import type { Ask, Live } from "../api/types";
import { Failure } from "../ui/states";
import { statusName } from "../ui/status";
import { Decision } from "./decision";
import { Detail, useReading } from "./detail";
import { notice } from "./notice";
import { Questions } from "./question";
import { useSight } from "./sight";
import { useSteady } from "./steady";
import { type Answering, useAnswer } from "./use-answer";

const OUT_OF_SIGHT = {
  title: "Nothing was sent.",
  text: "Part of the ask was out of sight. Read on, and press the key once more.",
  calm: true,
};

/** Answers one ask. Key it by the ask's id, so that neither a choice nor a tap reaches the next. */
export function AnswerForm({ row, ask, keyed }: { row: Live; ask: Ask; keyed?: boolean }) {
  const box = useRef<HTMLFieldSetElement>(null);
  const { steady, meant } = useSteady(box);
  const { sent, send } = useAnswer(row, ask);
  const reading = useReading(row.id, ask);
  const inSight = useSight(box, reading.text);

  const seen = () => {
    const all = inSight();
    if (!all) notice.value = OUT_OF_SIGHT;
    return all;
  };
  const guard = (event: MouseEvent) => {
    const button = event.target instanceof Element && event.target.closest("[data-decision]");
    if (!button) return;
    // Enter presses the button that has the focus, wherever that has been scrolled to.
    const allowsByKey = event.detail === 0 && button.matches(".decide [data-decision=allow]");
    if (allowsByKey ? seen() : meant(event)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  const target = keyed && !sent ? `${row.id} ${ask.id}` : undefined;
  const answering: Answering = { held: !steady, target, seen, send };

  return (
    <fieldset
      ref={box}
      class={keyed ? "stack answer keyed" : "stack answer"}
      disabled={sent}
      aria-label={statusName({ status: "blocked", reason: ask.kind })}
      onClickCapture={guard}
    >
      {ask.questions?.length ? (
        <Questions questions={ask.questions} answering={answering} />
      ) : (
        <>
          <Detail ask={ask} reading={reading} />
          {reading.failed && <Failure {...reading.failed} />}
          <Decision ask={ask} reading={reading} answering={answering} />
        </>
      )}
    </fieldset>
  );
}
