import { useMemo, useRef, useState } from "preact/hooks";
import type { Session } from "../api/types";
import { clientLabel } from "../text/names";
import { plain } from "../text/plain";
import { editsOf, hasFailed, hasSucceeded, runWords } from "./call-words";
import { Tally } from "./diff";
import { Reading } from "./reading";
import { type Group, standsOut } from "./runs";
import { StepView } from "./step";
import { linkId, type Step } from "./steps";
import { todoLists } from "./todos";

interface Props {
  groups: Group[];
  session: Session;
  subagents: Session[];
  /** The id of the message that the address names. */
  linked: number | undefined;
  /** Whether later messages are not loaded. */
  partial: boolean;
}

/** It stays the same when a streamed call is stored. */
const keyOf = ({ message }: Step) => message.call_id ?? message.id;

/** The steps of a conversation, in one flat list. A run of calls is a line, which its steps follow once it is opened. */
export function StepList({ groups, session, subagents, linked, partial }: Props) {
  const root = session.worktree || session.directory || "";
  const reading = useMemo(() => ({ sessionId: session.id, root }), [session.id, root]);
  const all = useMemo(() => groups.flatMap(({ steps }) => steps), [groups]);
  const lists = useMemo(() => todoLists(all), [all]);
  const isLinked = ({ message, results }: Step) =>
    linked !== undefined && [message, ...results].some((one) => linkId(one) === linked);

  // Steps are remembered and not runs, since those grow at both ends as messages are loaded.
  const [opened] = useState(() => new Set<string | number>());
  const [, redraw] = useState({});
  const target = all.find(isLinked);
  const revealed = useRef<number | undefined>(undefined);
  if (target && revealed.current !== linked) opened.add(keyOf(target));
  revealed.current = target && linked;

  const view = (step: Step, inRun: boolean) => (
    <StepView
      key={step.message.id}
      step={step}
      agent={clientLabel(session.client)}
      subagents={subagents}
      linked={step === target}
      partial={partial}
      inRun={inRun}
      todos={lists.get(step) ?? undefined}
      // What is being read must not fold away when its run grows.
      onOpen={inRun ? undefined : () => opened.add(keyOf(step))}
    />
  );
  const lines = ({ steps, folds }: Group) => {
    if (!folds) {
      const shown = steps.filter((step) => lists.get(step) !== null || step === target);
      return shown.map((step) => view(step, false));
    }
    const open = steps.some((step) => opened.has(keyOf(step)));
    const toggle = () => {
      for (const step of steps) opened[open ? "delete" : "add"](keyOf(step));
      redraw({});
    };
    return [
      <RunLine key={`run ${steps[0]?.message.id}`} {...{ steps, root, open, toggle }} />,
      ...steps.filter((step) => open || standsOut(step)).map((step) => view(step, true)),
    ];
  };
  return (
    <Reading.Provider value={reading}>
      <ol class="steps" aria-label="Conversation">
        {groups.flatMap(lines)}
      </ol>
    </Reading.Provider>
  );
}

function RunLine(props: { steps: Step[]; root: string; open: boolean; toggle: () => void }) {
  const { steps, root, open, toggle } = props;
  const succeeded = steps.filter(hasSucceeded);
  const [words, edits] = useMemo(
    () => [plain(runWords(succeeded, root)), succeeded.flatMap(editsOf)] as const,
    [succeeded.length, succeeded.at(-1)?.results.at(-1), root],
  );
  const failures = steps.filter(hasFailed).length;
  return (
    <li class="step run">
      <button type="button" aria-expanded={open} onClick={toggle}>
        <span class="clip">{words}</span> {edits.length > 0 && <Tally edits={edits} />}{" "}
        {failures > 0 && <span class="tag failed">{failures} failed</span>}
      </button>
    </li>
  );
}
