import type { TextareaHTMLAttributes } from "preact";
import type { Draft } from "./draft";

/** Edits a prompt. With a keyboard, Enter submits its form and Shift+Enter breaks the line. */
export function PromptField({
  draft,
  ...rest
}: { draft: Pick<Draft, "value"> } & TextareaHTMLAttributes<HTMLTextAreaElement>) {
  return (
    <textarea
      {...rest}
      value={draft.value}
      onInput={(event) => {
        draft.value = event.currentTarget.value;
      }}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
        if (matchMedia("(pointer: coarse)").matches && !event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        event.currentTarget.form?.requestSubmit();
      }}
    />
  );
}
