import "./steer.css";
import { useEffect, useRef } from "preact/hooks";
import { acted } from "../answer/record";
import { SteadyButton } from "../answer/steady-button";
import { api } from "../api/client";
import type { Live } from "../api/types";
import { Link, screenPath } from "../shell/router";
import { Button } from "../ui/controls";
import { Draft } from "../ui/draft";
import { PromptField } from "../ui/prompt-field";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";
import { sendDraft } from "./send";
import { Stop } from "./stop";
import { WhyNot } from "./why-not";

/** Sends or queues a prompt, stops the turn and closes the session, as far as the row can. */
export function Composer({ row, autofocus }: { row: Live; autofocus?: boolean }) {
  const sending = useAction();
  const closing = useAction();
  const draft = Draft.of(row.id);
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (autofocus) form.current?.querySelector("textarea")?.focus({ preventScroll: true });
  }, []);

  const running = row.status === "working" || row.status === "blocked";
  const replies = row.can.includes("reply");
  const ready = replies && draft.value.trim() !== "";
  // What was typed stays in sight, also while it cannot be sent.
  const field = replies || draft.value !== "";

  const send = (event: Event) => {
    event.preventDefault();
    if (ready) void sending.run("send the prompt", () => sendDraft(row.id));
  };
  const close = () => {
    if (running && !confirm("Close this session? That ends its turn.")) return;
    void closing.run("close the session", async () => {
      await api.close(row.id);
      acted.value++;
    });
  };
  return (
    <form ref={form} class="stack composer" onSubmit={send}>
      {field && (
        <PromptField
          draft={draft}
          class="message"
          rows={3}
          aria-label="Prompt"
          placeholder={running ? "Queue a prompt for after this turn" : "Send a prompt"}
        />
      )}
      <div class="actions">
        {field && (
          <Button type="submit" primary class="send" aria-disabled={sending.busy || !ready}>
            {running ? "Queue" : "Send"}
          </Button>
        )}
        {row.can.includes("stop") && <Stop row={row} lowest />}
        {row.can.includes("screen") && (
          <Link class="button aside" href={screenPath(row.id)}>
            Screen
          </Link>
        )}
        {row.can.includes("close") && (
          <SteadyButton lowest class="aside" onClick={close}>
            Close session
          </SteadyButton>
        )}
      </div>
      {sending.failed && <Failure {...sending.failed} />}
      {closing.failed && <Failure {...closing.failed} />}
      <WhyNot row={row} to="reply" />
      {row.why_not?.stop !== row.why_not?.reply && <WhyNot row={row} to="stop" />}
    </form>
  );
}
