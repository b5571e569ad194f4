import { useState } from "preact/hooks";
import type { Ask } from "../api/types";
import { Button, TextButton } from "../ui/controls";
import type { Reading } from "./detail";
import { isPlan, type Option, optionsOf } from "./options";
import { Revealed } from "./revealed";
import type { Answer } from "./use-answer";

interface Props {
  ask: Ask;
  reading: Reading;
  held: boolean;
  send: (answer: Answer) => void;
}

/** The buttons of a permission, a plan or a dialog. None allows before all of it is shown. */
export function Decision({ ask, reading, held, send }: Props) {
  const plan = isPlan(ask);
  const [explaining, setExplaining] = useState(false);
  const [reason, setReason] = useState("");
  const { denials, allowances, lasting } = optionsOf(ask);
  const offered = (option: Option) => reading.whole || option.decision === "deny";
  const message = ((plan || explaining) && reason.trim()) || undefined;

  const choose = ({ id, decision }: Option) =>
    send({ decision, option_id: id, message: decision === "deny" ? message : undefined });
  const button = (option: Option) => (
    <Button
      key={option.id ?? option.decision}
      primary={allowances.length === 1 && option === allowances[0]}
      data-decision={option.decision}
      aria-disabled={held}
      onClick={() => choose(option)}
    >
      <Revealed text={option.label} />
    </Button>
  );
  const reasonField = (label: string) => (
    <input
      aria-label={label}
      placeholder={label}
      autocomplete="off"
      enterkeyhint="send"
      value={reason}
      onInput={(event) => setReason(event.currentTarget.value)}
      onKeyDown={(event) => {
        if (event.key === "Enter" && !event.isComposing && message) choose(denials[0]);
      }}
    />
  );
  const readAll = !reading.whole && (
    <Button aria-busy={reading.busy} onClick={reading.showAll}>
      Read all to {plan ? "approve" : ask.kind === "permission" ? "allow" : "answer"}
    </Button>
  );

  if (plan) {
    return (
      <>
        <div class="actions decide">
          {[...allowances, ...lasting].filter(offered).map(button)}
          {readAll}
        </div>
        <div class="actions send-back">
          {reasonField("What should change?")}
          {denials.map((option, i) => button(i === 0 ? { ...option, label: "Send back" } : option))}
        </div>
      </>
    );
  }
  return (
    <>
      <div class="actions decide">
        {[...denials, ...allowances].filter(offered).map(button)}
        {readAll}
        <TextButton aria-expanded={explaining} onClick={() => setExplaining(!explaining)}>
          Give a reason
        </TextButton>
      </div>
      {explaining && reasonField("Reason for denying")}
      {lasting.some(offered) && (
        <fieldset class="lasting">
          <legend>These also decide later asks</legend>
          <div class="actions">{lasting.filter(offered).map(button)}</div>
        </fieldset>
      )}
    </>
  );
}
