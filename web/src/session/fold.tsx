import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Marked } from "../text/marks";
import { plain } from "../text/plain";

interface Props {
  name: string;
  preview: string;
  /** Whether the preview is a command or a path. */
  isCode?: boolean;
  note?: ComponentChildren;
  /** Whether the address names a message within. That opens it, and it stays open. */
  linked: boolean;
  children: ComponentChildren;
}

/** One line that opens. What it holds is rendered only while it is open. */
export function Fold({ name, preview, isCode, note, linked, children }: Props) {
  const [state, setState] = useState({ open: linked, linked });
  const open = state.open || (linked && !state.linked);
  if (linked !== state.linked) setState({ open, linked });
  return (
    <details open={open} onToggle={(event) => setState({ open: event.currentTarget.open, linked })}>
      <summary>
        <strong>{name}</strong>
        <span class={isCode ? "preview clip literal" : "preview clip"}>
          <Marked text={plain(preview.slice(0, 400))} />
        </span>
        {note}
      </summary>
      {open && <div class="folded">{children}</div>}
    </details>
  );
}
