import { useId, useRef, useState } from "preact/hooks";
import type { AskQuestion } from "../api/types";
import { type Command, useCommands } from "../keys/commands";
import { KeyHint } from "../keys/hint";
import { revealed } from "../text/plain";
import { Button, Choice, Field } from "../ui/controls";
import { digitFor } from "./options";
import { useReason } from "./reason";
import { Revealed } from "./revealed";
import type { Answering } from "./use-answer";

/** What has been chosen and typed for one question. */
interface Given {
  labels: string[];
  own: string;
}

const NOTHING: Given = { labels: [], own: "" };

const picksOf = ({ labels, own }: Given = NOTHING) => [...labels, own.trim()].filter(Boolean);

function toggled({ multiple }: AskQuestion, given: Given, label: string): Given {
  if (!multiple) return { labels: [label], own: "" };
  const others = given.labels.filter((other) => other !== label);
  return { ...given, labels: given.labels.includes(label) ? others : [...others, label] };
}

const ownLabel = ({ options }: AskQuestion) => (options.length ? "Another answer" : "Your answer");

/**
 * Answers an ask's questions. A lone question with one answer takes a single tap or digit. Otherwise
 * digits pick in the question that has the focus, and Enter goes on to an open one, or sends.
 */
export function Questions(props: { questions: AskQuestion[]; answering: Answering }) {
  const { questions, answering } = props;
  const { held, target, seen, send } = answering;
  const form = useRef<HTMLFormElement>(null);
  const [given, setGiven] = useState<Record<number, Given>>({});
  const [current, setCurrent] = useState(0);
  const oneTap = questions.length === 1 && !questions[0]?.multiple;
  const picks = questions.map((_, i) => picksOf(given[i]));
  const open = picks.findIndex((labels) => labels.length === 0);
  const answer = (all: string[][]) =>
    send({ decision: "allow", answers: Object.fromEntries(all.entries()) });
  const dismiss = (message?: string) => send({ decision: "deny", message });
  const reason = useReason("Reason for dismissing", dismiss);

  /** Gives the focus to one of a question's options, or with -1 to its field. */
  const focus = (question: number, option: number) => {
    const box = form.current?.querySelectorAll("fieldset")[question];
    box?.scrollIntoView({ block: "nearest" });
    [...(box?.querySelectorAll("input") ?? [])].at(option)?.focus();
  };
  const commandsOf = (question: AskQuestion): Command[] => {
    const pick = (label: string, option: number) => {
      if (oneTap) return seen() && answer([[label]]);
      setGiven({ ...given, [current]: toggled(question, given[current] ?? NOTHING, label) });
      if (question.multiple || current === questions.length - 1) focus(current, option);
      else focus(current + 1, 0);
    };
    const keys = (i: number) => [digitFor(i)].filter((key) => key !== undefined);
    return [
      ...question.options.map(({ label }, i) => ({
        name: `Pick ${revealed(label)}`,
        keys: keys(i),
        target,
        quick: !oneTap,
        run: () => pick(label, i),
      })),
      {
        name: "Type an answer",
        keys: keys(question.options.length),
        target,
        quick: true,
        run: () => focus(current, -1),
      },
      { name: "Dismiss the question", keys: ["d"], target, opensField: true, run: reason.open },
    ];
  };
  const asked = questions[current];
  useCommands(...(target && asked ? commandsOf(asked) : []));

  return (
    <form
      ref={form}
      class="stack questions"
      onSubmit={(event) => {
        event.preventDefault();
        if (open < 0) answer(picks);
        else focus(open, 0);
      }}
    >
      {questions.map((question, i) => (
        <Question
          key={i}
          question={question}
          given={given[i] ?? NOTHING}
          held={held}
          current={i === current}
          onFocus={() => setCurrent(i)}
          onChange={(next) => setGiven({ ...given, [i]: next })}
          onTap={oneTap ? (label) => answer([[label]]) : undefined}
        />
      ))}
      <div class="actions send">
        {(open < 0 || !oneTap) && (
          <Button type="submit" primary data-decision="allow" aria-disabled={held || open >= 0}>
            {questions.length === 1 ? "Send answer" : "Send answers"}
            <KeyHint of="↵" />
          </Button>
        )}
        <Button
          key="dismiss"
          data-decision="deny"
          aria-disabled={held}
          onClick={() => dismiss(reason.message)}
        >
          Dismiss
          <KeyHint of="d" />
        </Button>
      </div>
      {reason.field}
    </form>
  );
}

function Question(props: {
  question: AskQuestion;
  given: Given;
  held: boolean;
  /** The digits pick among its options. */
  current: boolean;
  onFocus: () => void;
  onChange: (given: Given) => void;
  onTap?: (label: string) => void;
}) {
  const { question, given, onChange, onTap } = props;
  const { multiple, options } = question;
  const name = useId();
  return (
    <fieldset class={props.current ? "current" : undefined} onFocusIn={props.onFocus}>
      <legend class="verbatim">
        <Revealed text={question.text} />
      </legend>
      {options.map(({ label, description }, i) => {
        const words = (
          <>
            <KeyHint of={digitFor(i)} />
            <span>
              <Revealed text={label} />{" "}
              <span class="quiet">
                <Revealed text={description ?? ""} />
              </span>
            </span>
          </>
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
            name={name}
            type={multiple ? "checkbox" : "radio"}
            checked={given.labels.includes(label)}
            onChange={() => onChange(toggled(question, given, label))}
          >
            {words}
          </Choice>
        );
      })}
      <div class="own">
        <KeyHint of={digitFor(options.length)} />
        <Field
          hideLabel
          label={ownLabel(question)}
          placeholder={ownLabel(question)}
          autocomplete="off"
          value={given.own}
          onInput={(event) =>
            onChange({ labels: multiple ? given.labels : [], own: event.currentTarget.value })
          }
        />
      </div>
    </fieldset>
  );
}
