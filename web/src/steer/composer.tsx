import "./steer.css";
import { useEffect, useRef, useState } from "preact/hooks";
import { acted } from "../answer/record";
import { SteadyButton } from "../answer/steady-button";
import { api } from "../api/client";
import type { Live } from "../api/types";
import { useCommands } from "../keys/commands";
import { chooseNextWaiting } from "../now/selection";
import { Button } from "../ui/controls";
import { confirmed } from "../ui/dialog";
import { Draft } from "../ui/draft";
import { PromptField } from "../ui/prompt-field";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";
import { EditReplies, QuickReplies } from "./quick-replies";
import { sendDraft } from "./send";
import { Stop } from "./stop";
import { WhyNot } from "./why-not";

const CLOSING = {
  title: "Close this session?",
  text: "That ends its turn.",
  accept: "End and close",
  danger: true,
};

interface Props {
  row: Live;
  autofocus?: boolean;
  /** It takes the keys r and x, and moves on to the next waiting session once it has acted. */
  keyed?: boolean;
}

/** Sends or queues a prompt, stops the turn and closes the session, as far as the row can. */
export function Composer({ row, autofocus, keyed }: Props) {
  const sending = useAction();
  const closing = useAction();
  const [editing, setEditing] = useState(false);
  const draft = Draft.of(row.id);
  const form = useRef<HTMLFormElement>(null);
  const textarea = () => form.current?.querySelector("textarea");
  const focus = () => textarea()?.focus({ preventScroll: true });
  useEffect(() => {
    if (autofocus) focus();
  }, []);

  const running = row.status === "working" || row.status === "blocked";
  const replies = row.can.includes("reply");
  const stops = row.can.includes("stop");
  const ready = replies && draft.value.trim() !== "";
  // What was typed stays in sight, also while it cannot be sent.
  const field = replies || draft.value !== "";

  // Whoever came by a key gets the keys back after sending. Anyone else may want to go on typing.
  const cameByKey = useRef(false);
  const enter = () => {
    cameByKey.current = true;
    focus();
  };
  useCommands(keyed && field && { name: "Reply", keys: ["r"], run: enter });

  const send = (event: Event) => {
    event.preventDefault();
    if (!ready) return;
    void sending.run("send the prompt", async () => {
      await sendDraft(row.id);
      if (!keyed || draft.value !== "") return;
      if (cameByKey.current) textarea()?.blur();
      chooseNextWaiting(row.id);
    });
  };
  const pick = (reply: string) => {
    draft.value = `${draft.value.trimEnd()} ${reply}`.trimStart();
    // On a phone, focus would raise the keyboard and move Send.
    if (!matchMedia("(pointer: coarse)").matches) focus();
  };
  const close = async () => {
    if (running && !(await confirmed(CLOSING))) return;
    await closing.run("close the session", async () => {
      await api.close(row.id);
      acted.value++;
    });
  };
  return (
    <form ref={form} class="stack composer" onSubmit={send}>
      <div class="extras">
        {replies && !running && <QuickReplies pick={pick} edit={() => setEditing(true)} />}
        {row.can.includes("close") && (
          <SteadyButton text lowest class="close" onClick={close}>
            Close session
          </SteadyButton>
        )}
      </div>
      <div class="prompt-line">
        {field && (
          <div class="growing" data-text={draft.value}>
            <PromptField
              draft={draft}
              rows={1}
              aria-label="Prompt"
              placeholder={running ? "Queue a prompt…" : "Reply…"}
              onBlur={() => {
                cameByKey.current = false;
              }}
            />
          </div>
        )}
        {!field && stops && <p class="note no-prompt">It takes no prompt from here.</p>}
        {/* Stop comes and goes, so it stands where it cannot move Send or leave Send its place. */}
        {stops && <Stop row={row} lowest keyed={keyed} />}
        {field && (
          <Button type="submit" primary class="send" aria-disabled={sending.busy || !ready}>
            {running ? "Queue" : "Send"}
          </Button>
        )}
      </div>
      {sending.failed && <Failure {...sending.failed} />}
      {closing.failed && <Failure {...closing.failed} />}
      <WhyNot row={row} to="reply" />
      {row.why_not?.stop !== row.why_not?.reply && <WhyNot row={row} to="stop" />}
      {editing && <EditReplies onClose={() => setEditing(false)} />}
    </form>
  );
}
