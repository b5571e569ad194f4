import { useState } from "preact/hooks";
import type { Ask } from "../api/types";
import { Button, TextButton } from "../ui/controls";
import type { Reading } from "./detail";
import { type Option, optionsOf } from "./options";
import { Revealed } from "./revealed";
import type { Answer } from "./use-answer";

interface Props {
  ask: Ask;
  reading: Reading;
  held: boolean;
  send: (answer: Answer) => void;
}

/** The buttons of a permission or a dialog. None allows before all of it is shown. */
export function Decision({ ask, reading, held, send }: Props) {
  const [more, setMore] = useState(false);
  const [reason, setReason] = useState("");
  const { once, lasting } = optionsOf(ask);
  const offered = (option: Option) => reading.whole || option.decision === "deny";
  const soleAllow = once.filter((option) => option.decision === "allow").length === 1;

  const button = (option: Option) => {
    const { id, label, decision } = option;
    const main = soleAllow && decision === "allow" && !option.lasting;
    const message = (decision === "deny" && more && reason.trim()) || undefined;
    return (
      <Button
        key={id ?? decision}
        primary={main}
        data-decision={decision}
        aria-disabled={held}
        onClick={() => send({ decision, option_id: id, message })}
      >
        <Revealed text={label} />
      </Button>
    );
  };

  return (
    <>
      <div class="actions decide">
        {once.filter(offered).map(button)}
        {!reading.whole && (
          <Button aria-busy={reading.busy} onClick={reading.showAll}>
            Read all to {ask.kind === "permission" ? "allow" : "answer"}
          </Button>
        )}
        <TextButton aria-expanded={more} onClick={() => setMore(!more)}>
          {more ? "Less" : "More"}
        </TextButton>
      </div>
      {more && (
        <input
          aria-label="Reason for denying"
          placeholder="Reason for denying (optional)"
          autocomplete="off"
          value={reason}
          onInput={(event) => setReason(event.currentTarget.value)}
        />
      )}
      {more && lasting.some(offered) && (
        <fieldset class="lasting">
          <legend>These also decide later asks</legend>
          <div class="actions">{lasting.filter(offered).map(button)}</div>
        </fieldset>
      )}
    </>
  );
}
