import "./organise.css";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../ui/controls";

/** A modal dialog. Its button, Escape and a press outside it all close it. */
export function Dialog(props: { title: string; onClose: () => void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      class="card organise"
      aria-label={props.title}
      onClose={props.onClose}
      onPointerDown={(event) => event.target === dialog.current && dialog.current?.close()}
    >
      <div class="stack organise-body">
        <div class="organise-head">
          <h2>{props.title}</h2>
          <Button onClick={() => dialog.current?.close()}>Close</Button>
        </div>
        {props.children}
      </div>
    </dialog>
  );
}
