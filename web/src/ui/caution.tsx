import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Button } from "./controls";

export interface CautionProps {
  title: string;
  accept: string;
  onAccept: () => void;
  onCancel: () => void;
  children: ComponentChildren;
}

/** Asks before going on. It takes the focus itself, so that a second Enter accepts nothing unread. */
export function Caution({ title, accept, onAccept, onCancel, children }: CautionProps) {
  const box = useRef<HTMLElement>(null);
  useEffect(() => {
    box.current?.focus();
    box.current?.scrollIntoView({ block: "nearest" });
  }, []);
  return (
    <section ref={box} class="stack caution" aria-label={title} tabIndex={-1}>
      <strong>{title}</strong>
      <p>{children}</p>
      <div class="actions">
        <Button primary onClick={onAccept}>
          {accept}
        </Button>
        <Button onClick={onCancel}>Cancel</Button>
      </div>
    </section>
  );
}
