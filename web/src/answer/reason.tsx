import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { isComposing } from "../keys/event";
import { Field } from "../ui/controls";

/** The reason for a denial, and its field. That is shown once it is opened, or else `always`. */
export function useReason(label: string, deny: (message?: string) => void, always = false) {
  const [text, setText] = useState("");
  /** How often it was opened since it was last closed. Each time it takes the focus. */
  const [opened, setOpened] = useState(0);
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (opened > 0) input.current?.focus();
  }, [opened]);

  const shown = always || opened > 0;
  const message = (shown && text.trim()) || undefined;
  const close = () => setOpened(0);
  const press = (event: KeyboardEvent) => {
    if (isComposing(event)) return;
    if (event.key === "Escape") close();
    if (event.key !== "Enter") return;
    event.preventDefault();
    // A field that is always there may have got the focus with no thought of denying.
    if (!event.repeat && (message || opened > 0)) deny(message);
  };
  const field = shown && (
    <Field label={label} hideLabel class="reason">
      <input
        ref={input}
        placeholder={always ? label : `${label}, if any. Enter sends it`}
        autocomplete="off"
        enterkeyhint="send"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={press}
      />
    </Field>
  );
  return { field, message, shown, open: () => setOpened(opened + 1), close };
}
