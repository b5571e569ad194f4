import "./dialog.css";
import { type ComponentChildren, render } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button, classes } from "./controls";

interface Props {
  title: string;
  /** Leaves out the heading, its button and the padding. */
  bare?: boolean;
  class?: string;
  onClose: () => void;
  children: ComponentChildren;
}

/**
 * A modal dialog, open for as long as it is rendered. Its button, Escape and a press outside it all
 * close it. The focus goes to what has `autofocus`, and afterwards back to where it was.
 */
export function Dialog({ title, bare, class: own, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const close = () => dialog.current?.close();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // A browser gives the focus back when a dialog is closed, but not when it is removed.
    return () => element?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      class={classes("dialog", own)}
      aria-label={title}
      onClose={() => dialog.current && onClose()}
      onMouseDown={(event) => {
        if (event.target !== dialog.current) return;
        event.preventDefault();
        // The second half of the double click that opened it lands here too.
        if (event.detail <= 1) close();
      }}
    >
      {bare ? (
        children
      ) : (
        <div class="stack dialog-body">
          <div class="dialog-head">
            <h2>{title}</h2>
            <Button subtle aria-label="Close" onClick={close}>
              <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
                <path d="m4 4 8 8m0-8-8 8" />
              </svg>
            </Button>
          </div>
          {children}
        </div>
      )}
    </dialog>
  );
}

interface Question {
  title: string;
  /** What will follow from a yes. */
  text?: ComponentChildren;
  /** The verb on the button that says yes. */
  accept: string;
  danger?: boolean;
}

/** Asks before going on. The focus starts on Cancel, so that a second Enter accepts nothing unread. */
export function confirmed({ title, text, accept, danger }: Question): Promise<boolean> {
  const host = document.body.appendChild(document.createElement("div"));
  return new Promise((resolve) => {
    const answer = (yes: boolean) => {
      render(null, host);
      host.remove();
      resolve(yes);
    };
    render(
      <Dialog title={title} onClose={() => answer(false)}>
        {text && <p>{text}</p>}
        <div class="actions dialog-foot">
          <Button autofocus onClick={() => answer(false)}>
            Cancel
          </Button>
          <Button primary danger={danger} onClick={() => answer(true)}>
            {accept}
          </Button>
        </div>
      </Dialog>,
      host,
    );
  });
}
