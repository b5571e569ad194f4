import "./notice.css";
import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { Button } from "../ui/controls";

/** Why the last tap did nothing, or nothing yet. It outlives the ask, which may have left the screen by then. */
export const notice = signal<{ title: string; text: string; calm?: boolean } | null>(null);

/** Floats over the top of the page, so that it moves no button and is not under the thumb. */
export function Notice() {
  const dismiss = () => {
    notice.value = null;
  };
  useEffect(() => dismiss, []);
  if (!notice.value) return null;
  return (
    <div class={notice.value.calm ? "failure floating calm" : "failure floating"} role="alert">
      <p>
        <strong>{notice.value.title}</strong> {notice.value.text}
      </p>
      <Button onClick={dismiss}>OK</Button>
    </div>
  );
}
