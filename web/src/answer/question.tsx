import { useState } from "preact/hooks";
import type { AskQuestion } from "../api/types";
import { Button, Choice } from "../ui/controls";
import { Revealed } from "./revealed";
import type { Answer } from "./use-answer";

interface Props {
  questions: AskQuestion[];
  held: boolean;
  send: (answer: Answer) => void;
}

/** What has been chosen and typed for one question. */
interface Given {
  labels: string[];
  own: string;
}

const NOTHING: Given = { labels: [], own: "" };

const picksOf = ({ labels, own }: Given = NOTHING) => [...labels, own.trim()].filter(Boolean);

/** Answers an ask's questions. A lone question with one answer takes a single tap. */
export function Questions({ questions, held, send }: Props) {
  const [given, setGiven] = useState<Record<number, Given>>({});
  const oneTap = questions.length === 1 && !questions[0]?.multiple;
  const picks = questions.map((_, i) => picksOf(given[i]));
  const complete = picks.every((labels) => labels.length > 0);
  const answer = (all: string[][]) =>
    send({ decision: "allow", answers: Object.fromEntries(all.entries()) });

  return (
    <form
      class="stack questions"
      onSubmit={(event) => {
        event.preventDefault();
        if (complete) answer(picks);
      }}
    >
      {questions.map((question, i) => (
        <Question
          key={i}
          question={question}
          given={given[i] ?? NOTHING}
          held={held}
          onChange={(next) => setGiven({ ...given, [i]: next })}
          onTap={oneTap ? (label) => answer([[label]]) : undefined}
        />
      ))}
      <div class="actions decide">
        <Button
          data-decision="deny"
          aria-disabled={held}
          onClick={() => send({ decision: "deny" })}
        >
          Dismiss
        </Button>
        {(complete || !oneTap) && (
          <Button type="submit" primary data-decision="allow" aria-disabled={held || !complete}>
            {questions.length === 1 ? "Send answer" : "Send answers"}
          </Button>
        )}
      </div>
    </form>
  );
}

function Question(props: {
  question: AskQuestion;
  given: Given;
  held: boolean;
  onChange: (given: Given) => void;
  onTap?: (label: string) => void;
}) {
  const { question, given, onChange, onTap } = props;
  const { multiple, options } = question;
  const ownLabel = options.length > 0 ? "Another answer" : "Your answer";
  const toggle = (label: string) => {
    if (!multiple) return onChange({ labels: [label], own: "" });
    const others = given.labels.filter((other) => other !== label);
    onChange({ ...given, labels: given.labels.includes(label) ? others : [...others, label] });
  };
  return (
    <fieldset>
      <legend class="verbatim">
        <Revealed text={question.text} />
      </legend>
      {options.map(({ label, description }) => {
        const words = (
          <span>
            <Revealed text={label} />{" "}
            <span class="quiet">
              <Revealed text={description ?? ""} />
            </span>
          </span>
        );
        return onTap ? (
          <Button
            key={label}
            data-decision="allow"
            aria-disabled={props.held}
            onClick={() => onTap(label)}
          >
            {words}
          </Button>
        ) : (
          <Choice
            key={label}
            type={multiple ? "checkbox" : "radio"}
            checked={given.labels.includes(label)}
            onChange={() => toggle(label)}
          >
            {words}
          </Choice>
        );
      })}
      <input
        aria-label={ownLabel}
        placeholder={ownLabel}
        autocomplete="off"
        value={given.own}
        onInput={(event) =>
          onChange({ labels: multiple ? given.labels : [], own: event.currentTarget.value })
        }
      />
    </fieldset>
  );
}
