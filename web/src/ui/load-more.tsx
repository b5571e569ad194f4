import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Button } from "./controls";

interface Props {
  load: () => void;
  busy?: boolean;
  /** Changes with each page, after which the button may still be near. */
  loaded: unknown;
  /** How far ahead of the reader a page is asked for, in pixels. */
  ahead: number;
  children: ComponentChildren;
}

/** An end of what is loaded. It loads more as it comes near, or when pressed. */
export function LoadMore({ load, busy, loaded, ahead, children }: Props) {
  const button = useRef<HTMLButtonElement>(null);
  // A new observer reports at once, so pages keep coming until the window is full.
  useEffect(() => {
    if (!button.current || busy) return;
    const observer = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && load(), {
      root: button.current.closest(".scroller"),
      rootMargin: `${ahead}px 0px`,
    });
    observer.observe(button.current);
    return () => observer.disconnect();
  }, [loaded, busy]);

  return (
    <Button ref={button} class="more" aria-busy={busy} onClick={load}>
      {children}
    </Button>
  );
}
