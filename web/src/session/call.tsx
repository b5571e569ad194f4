import { useContext, useMemo, useState } from "preact/hooks";
import type { FileEdit, Message, Session } from "../api/types";
import { Link, sessionPath } from "../shell/router";
import { duration, titleOf } from "../text/format";
import { SearchPattern } from "../text/marks";
import { TextButton } from "../ui/controls";
import { editsOf, hasFailed, nameOf, otherFields, shortPaths } from "./call-words";
import { Diff, Tally } from "./diff";
import { Fold } from "./fold";
import { Block, Output } from "./long";
import { anchorOf, Permalink } from "./permalink";
import { Reading } from "./reading";
import { inputFields, type Step, subagentsOf } from "./steps";
import { Progress, progressWords, TodoList } from "./todo-list";
import type { Todo } from "./todos";

interface Props {
  step: Step;
  subagents: Session[];
  linked: boolean;
  /** Whether later messages, which may hold its result, are not loaded. */
  partial: boolean;
  todos?: Todo[];
}

/** A call and its results, folded, above links to the subagents that it ran. */
export function ToolCall({ step, subagents, linked, partial, todos }: Props) {
  const { message, results } = step;
  const action = message.kind === "call" ? message.action : undefined;
  const { root } = useContext(Reading);
  const sought = useContext(SearchPattern);
  const matches = (edits: FileEdit[]) =>
    sought && edits.some(({ hunks }) => hunks?.some(({ lines }) => lines.search(sought) >= 0));
  // The edits as they were made have line numbers, but may lack a line that a search found in the call.
  const asked = action?.edits ?? [];
  const made = editsOf(step);
  const edits = matches(asked) && !matches(made) ? asked : made;
  const last = results.at(-1);
  const took = last?.at !== undefined && message.at !== undefined ? last.at - message.at : 0;
  const failed = hasFailed(step);
  const note = (
    <>
      {edits.length > 0 && !failed && <Tally edits={edits} />}
      {todos && <Progress todos={todos} />}
      {failed && <span class="tag failed">failed</span>}
      {!last && !partial && <span class="tag">no result yet</span>}
      {took >= 1 && <span class="quiet">{duration(took)}</span>}
    </>
  );
  const about = (action?.summary || message.text || firstValue(message)).slice(0, 1000);
  const planTitle = action?.plan?.match(/[^#\s].*/)?.[0].replace(/^Plan: /, "");
  const preview = todos ? progressWords(todos) : (planTitle ?? shortPaths(about, root));
  const isCode = !action || ["command", "edit", "read", "search", "fetch"].includes(action.kind);
  return (
    <>
      <Fold name={nameOf(step)} preview={preview} isCode={isCode} note={note} linked={linked}>
        {edits.map((edit, i) => (
          <Diff key={i} edit={edit} />
        ))}
        {todos && <TodoList todos={todos} />}
        <dl>
          {action?.command && <Field name="Command" text={action.command} language="bash" />}
          {action?.plan && <Field name="Plan" text={action.plan} language="markdown" />}
          {message.kind === "call" && <OtherFields call={message} />}
          {results.map((result) => (
            <div
              key={result.id}
              id={result === message ? undefined : anchorOf(result)}
              class={result.is_error ? "output failed" : "output"}
            >
              <dt>
                {result.is_error ? "Error" : "Result"}{" "}
                {result !== message && <Permalink message={result} />}
              </dt>
              <dd>
                <Output text={result.text} />
              </dd>
            </div>
          ))}
        </dl>
        {message.input && <RawInput call={message} />}
      </Fold>
      {subagentsOf(step, subagents).map((subagent) => (
        <p key={subagent.id} class="delegated note clip">
          Subagent: <Link href={sessionPath(subagent.id)}>{titleOf(subagent)}</Link>
        </p>
      ))}
    </>
  );
}

const firstValue = ({ input = "" }: Message) => inputFields(input)[0]?.[1] ?? "";

function OtherFields({ call }: { call: Message }) {
  const { root } = useContext(Reading);
  const fields = useMemo(() => otherFields(call, root), [call, root]);
  return (
    <>
      {fields.map(([name, text], i) => (
        <Field key={i} name={name} text={text} />
      ))}
    </>
  );
}

function RawInput({ call }: { call: Message }) {
  const [shown, setShown] = useState(false);
  return (
    <div class="raw">
      <TextButton aria-expanded={shown} onClick={() => setShown(!shown)}>
        Raw input
      </TextButton>
      {shown && (
        <dl>
          <Field name={call.tool ?? ""} text={call.input ?? ""} />
        </dl>
      )}
    </div>
  );
}

function Field({ name, ...block }: { name: string; text: string; language?: string }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>
        <Block {...block} />
      </dd>
    </div>
  );
}
