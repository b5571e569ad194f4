import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "../ui/controls";

const NEAR_END_PX = 80;

/** The element in which the pane's view scrolls. A page has one pane at most. */
export const scroller = () => document.querySelector(".pane-view");

const nearEnd = (box: Element) => box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_END_PX;

/** Tells whether the conversation is read at its end. One that is not shown will open there. */
export function isAtEnd(): boolean {
  const box = document.querySelector(".pane-view.chat");
  return !box || nearEnd(box);
}

export const toEnd = (box = scroller()) => box?.scrollTo(0, box.scrollHeight);

interface Props {
  /** Makes it a conversation's, which stays at its end, and offers this way back there. */
  toNewest?: () => void;
  children: ComponentChildren;
}

/** The part of the pane that scrolls. */
export function Scroller({ toNewest, children }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const [away, setAway] = useState(false);
  useLayoutEffect(() => {
    if (box.current && toNewest) return holdEnd(box.current, setAway);
  }, []);
  useEffect(() => {
    // The window does not scroll, so these keys would do nothing until the view was clicked.
    const press = ({ key, target, defaultPrevented }: KeyboardEvent) => {
      const free = target instanceof Element && !target.closest(TAKES_KEYS);
      const scrolls = key.startsWith("Page") || (target === document.body && SMALL_STEPS.has(key));
      if (free && scrolls && !defaultPrevented) box.current?.focus({ preventScroll: true });
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it. */}
      <div ref={box} class={`pane-view scroller${toNewest ? " chat" : ""}`} tabIndex={0}>
        <div class="pane-content">{children}</div>
      </div>
      {away && (
        <Button class="to-newest" onClick={toNewest}>
          ↓ Newest
        </Button>
      )}
    </>
  );
}

const TAKES_KEYS = "input, textarea, select, dialog, .scroller, .about";
const SMALL_STEPS = new Set([" ", "ArrowUp", "ArrowDown"]);

/** Keeps a reader at the end while an ask, the composer or a keyboard changes the room there is. */
function holdEnd(box: HTMLElement, tellAway: (away: boolean) => void): () => void {
  let atEnd = true;
  const measure = () => {
    atEnd = nearEnd(box);
    tellAway(box.scrollHeight - box.scrollTop > 2 * box.clientHeight + NEAR_END_PX);
  };
  const observer = new ResizeObserver((resized) => {
    if (atEnd && resized.some(({ target }) => target === box)) toEnd(box);
    measure();
  });
  // The content grows as a fold is opened, which takes the reader off the end with no scroll.
  for (const element of [box, ...box.children]) observer.observe(element);
  box.addEventListener("scroll", measure);
  return () => observer.disconnect();
}
