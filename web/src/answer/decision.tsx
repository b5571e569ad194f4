import type { Ask } from "../api/types";
import { type Command, useCommands } from "../keys/commands";
import { KeyHint } from "../keys/hint";
import { revealed } from "../text/plain";
import { Button } from "../ui/controls";
import type { Reading } from "./detail";
import { digitFor, isPlan, type Option, optionsOf } from "./options";
import { useReason } from "./reason";
import { Revealed } from "./revealed";
import type { Answering } from "./use-answer";

interface Props {
  ask: Ask;
  reading: Reading;
  answering: Answering;
}

/** The buttons and keys of a permission, a plan or a dialog. None allows before all of it is shown. */
export function Decision({ ask, reading, answering: { held, target, seen, send } }: Props) {
  const plan = isPlan(ask);
  const { denials, allowances, lasting } = optionsOf(ask);
  const [denial] = denials;
  const likely = allowances.length === 1 ? allowances[0] : undefined;
  const offered = (option: Option) => reading.whole || option.decision === "deny";
  const labelOf = (option: Option) => (plan && option === denial ? "Send back" : option.label);

  const choose = ({ id, decision }: Option, message?: string) =>
    send({ decision, option_id: id, message: decision === "deny" ? message : undefined });
  const reason = useReason(
    plan ? "What should change?" : "Reason for denying",
    (message) => choose(denial, message),
    plan,
  );

  /** An option's letter if it has one, and its number among the agent's own. */
  const keysOf = (option: Option) =>
    [
      option === likely ? "a" : option === denial ? "d" : undefined,
      digitFor(ask.options.findIndex(({ id }) => id === option.id)),
    ].filter((key) => key !== undefined);
  const command = (option: Option): Command => ({
    name: revealed(labelOf(option)),
    keys: keysOf(option),
    target,
    opensField: option === denial,
    run: option === denial ? reason.open : () => seen() && choose(option, reason.message),
  });
  const commands = [...allowances, ...denials, ...lasting].filter(offered).map(command);
  if (!reading.whole) {
    commands.push({ name: "Read all of the ask", keys: ["a"], target, run: reading.showAll });
  }
  useCommands(...(target ? commands : []));

  const button = (option: Option) => (
    <Button
      key={option.id ?? option.decision}
      primary={option === likely}
      data-decision={option.decision}
      aria-disabled={held}
      onClick={() => choose(option, reason.message)}
    >
      <span>
        <Revealed text={labelOf(option)} />
      </span>
      <KeyHint of={keysOf(option)[0]} />
    </Button>
  );
  const allow = reading.whole ? (
    allowances.map(button)
  ) : (
    <Button aria-busy={reading.busy} onClick={reading.showAll}>
      Read all to {plan ? "approve" : ask.kind === "permission" ? "allow" : "answer"}
      <KeyHint of="a" />
    </Button>
  );

  if (plan) {
    return (
      <>
        <div class="actions decide">
          {allow}
          {lasting.filter(offered).map(button)}
        </div>
        <div class="actions send-back">
          {reason.field}
          {denials.map(button)}
        </div>
      </>
    );
  }
  return (
    <>
      <div class="actions decide">
        {allow}
        {denials.map(button)}
        <Button
          subtle
          aria-expanded={reason.shown}
          onClick={reason.shown ? reason.close : reason.open}
        >
          Give a reason
        </Button>
      </div>
      {reason.field}
      {lasting.some(offered) && (
        <fieldset class="decide lasting">
          <legend>
            {lasting.length > 1 ? "These also decide" : "This also decides"} later asks
          </legend>
          <div class="actions">{lasting.filter(offered).map(button)}</div>
        </fieldset>
      )}
    </>
  );
}
