import { useEffect, useRef } from "preact/hooks";
import { acted } from "../answer/record";
import { api } from "../api/client";
import { Button } from "../ui/controls";
import { Draft } from "../ui/draft";
import { PromptField } from "../ui/prompt-field";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";

/** Sends or queues a prompt, cancels the turn, and closes the session. */
export function Composer({ id, running }: { id: string; running: boolean }) {
  const { busy, failed, run } = useAction();
  const draft = Draft.of(id);
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    // On a phone, focus would raise the keyboard over the conversation.
    if (matchMedia("(pointer: coarse)").matches) return;
    form.current?.querySelector("textarea")?.focus({ preventScroll: true });
  }, []);

  const send = (event: Event) => {
    event.preventDefault();
    const text = draft.value;
    if (!text.trim()) return;
    void run("send the prompt", async () => {
      await api.prompt(id, text);
      draft.sent(text);
      acted.value++;
    });
  };
  const close = () => {
    if (running && !confirm("Close this session? Its turn is cancelled and its queue dropped."))
      return;
    void run("close the session", () => api.close(id));
  };
  return (
    <form ref={form} class="stack composer" onSubmit={send}>
      <PromptField
        draft={draft}
        class="message"
        rows={3}
        aria-label="Prompt"
        placeholder={running ? "Queue a prompt for after this turn" : "Send a prompt"}
      />
      {failed && <Failure {...failed} />}
      <div class="actions">
        <Button type="submit" primary aria-disabled={busy || !draft.value.trim()}>
          {running ? "Queue" : "Send"}
        </Button>
        {running && (
          <Button onClick={() => run("cancel the turn", () => api.stop(id))}>Cancel turn</Button>
        )}
        <Button class="close" onClick={close}>
          Close session
        </Button>
      </div>
    </form>
  );
}
