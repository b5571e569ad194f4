import "./answer.css";
import { useEffect, useRef } from "preact/hooks";
import { api } from "../api/client";
import type { Live } from "../api/types";
import { Button } from "../ui/controls";
import { Draft } from "../ui/draft";
import { PromptField } from "../ui/prompt-field";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";
import { acted } from "./record";

/** Sends text to a session. The text stays until the daemon has delivered it. */
export function Reply({ row, autofocus }: { row: Live; autofocus?: boolean }) {
  const { busy, failed, run } = useAction();
  const draft = Draft.of(row.id);
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (autofocus) form.current?.querySelector("textarea")?.focus();
  }, []);
  const blocked = row.status === "blocked";
  const ready = !blocked && draft.value.trim() !== "";

  const send = (event: Event) => {
    event.preventDefault();
    if (!ready) return;
    const text = draft.value;
    void run("send the reply", async () => {
      await api.reply(row.id, text);
      draft.sent(text);
      acted.value++;
    });
  };
  return (
    <form ref={form} class="stack reply-form" onSubmit={send}>
      <PromptField
        draft={draft}
        class="message"
        rows={2}
        aria-label="Reply"
        placeholder="Send a reply"
      />
      {failed && <Failure {...failed} />}
      <div class="actions">
        <Button type="submit" primary aria-disabled={busy || !ready}>
          Send
        </Button>
        {blocked && (
          <p class="note">A dialog is open, and text would answer it. Answer that first.</p>
        )}
      </div>
    </form>
  );
}
