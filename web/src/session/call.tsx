import { useContext, useMemo } from "preact/hooks";
import type { FileEdit, Session } from "../api/types";
import { Link, sessionPath } from "../shell/router";
import { duration, titleOf } from "../text/format";
import { SearchPattern } from "../text/marks";
import { Diff, Tally } from "./diff";
import { Fold } from "./fold";
import { Block, Output } from "./long";
import { anchorOf, Permalink } from "./permalink";
import { inputFields, type Step, subagentsOf } from "./steps";

interface Props {
  step: Step;
  subagents: Session[];
  linked: boolean;
  /** Whether later messages, which may hold its result, are not loaded. */
  partial: boolean;
}

/** A call and its results, folded, above links to the subagents that it ran. */
export function ToolCall({ step, subagents, linked, partial }: Props) {
  const { message, results } = step;
  const action = message.kind === "call" ? message.action : undefined;
  const rest = useMemo(
    () =>
      message.kind === "call"
        ? inputFields(message.input || message.text).filter(
            ([name]) => !action?.fields?.includes(name),
          )
        : [],
    [message.input, message.text, action],
  );
  const sought = useContext(SearchPattern);
  const matches = (edits: FileEdit[]) =>
    sought && edits.some(({ hunks }) => hunks?.some(({ lines }) => lines.search(sought) >= 0));
  // The edits as they were made have line numbers, but may lack a line that a search found in the call.
  const asked = action?.edits ?? [];
  const made = results.find((result) => result.action?.edits)?.action?.edits;
  const edits = !made || (matches(asked) && !matches(made)) ? asked : made;
  const last = results.at(-1);
  const took = last?.at !== undefined && message.at !== undefined ? last.at - message.at : 0;
  const failed = results.some((result) => result.is_error);
  const note = (
    <>
      {edits.length > 0 && !failed && <Tally edits={edits} />}
      {failed && <span class="tag failed">failed</span>}
      {!last && !partial && <span class="tag">no result yet</span>}
      {took >= 1 && <span class="quiet">{duration(took)}</span>}
    </>
  );
  const preview = action?.summary || message.text;
  return (
    <>
      <Fold name={message.tool ?? "Result"} preview={preview} note={note} linked={linked}>
        {edits.map((edit, i) => (
          <Diff key={i} edit={edit} />
        ))}
        <dl>
          {action?.command && <Field name="command" text={action.command} language="bash" />}
          {action?.plan && <Field name="plan" text={action.plan} language="markdown" />}
          {rest.map(([name, text]) => (
            <Field key={name} name={name} text={text} />
          ))}
          {results.map((result) => (
            <div
              key={result.id}
              id={result === message ? undefined : anchorOf(result)}
              class={result.is_error ? "output failed" : "output"}
            >
              <dt>
                {result.is_error ? "error" : "result"}{" "}
                {result !== message && <Permalink message={result} />}
              </dt>
              <dd>
                <Output text={result.text} />
              </dd>
            </div>
          ))}
        </dl>
      </Fold>
      {subagentsOf(step, subagents).map((subagent) => (
        <p key={subagent.id} class="delegated note clip">
          Subagent: <Link href={sessionPath(subagent.id)}>{titleOf(subagent)}</Link>
        </p>
      ))}
    </>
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
