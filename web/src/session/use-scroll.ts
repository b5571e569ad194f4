import { useLayoutEffect, useRef } from "preact/hooks";
import type { Loaded } from "./conversation";
import { isAtEnd, scroller, toEnd } from "./scroller";

/** The steps in view or next below it, with where they are. Any of them may be gone after a render. */
function landmarks(): [Element, number][] {
  const found: [Element, number][] = [];
  const edge = scroller()?.getBoundingClientRect().top ?? 0;
  for (const step of document.querySelectorAll(".steps > .step")) {
    const { top, bottom } = step.getBoundingClientRect();
    if (bottom > edge && found.push([step, top]) === 30) break;
  }
  return found;
}

/**
 * Keeps the reader's place as messages come and go: at the end if they were there, and otherwise
 * on the same lines. `content` holds whatever changes the conversation's height.
 */
export function useScroll({ later, jump, messages }: Loaded, content: unknown[]): void {
  const shown = useRef<Pick<Loaded, "later" | "jump"> | null>(null);
  // Measured while rendering, before the new messages change the height.
  const atEnd = isAtEnd();
  const marks = landmarks();

  useLayoutEffect(() => {
    const before = shown.current;
    shown.current = { later, jump };
    if (!before || before.jump !== jump) {
      if (before && jump?.to === "start") scroller()?.scrollTo(0, 0);
      else toEnd();
    } else if (atEnd && !before.later && !later) {
      toEnd();
    } else {
      const [step, top = 0] = marks.find(([step]) => step.isConnected) ?? [];
      const moved = step ? step.getBoundingClientRect().top - top : 0;
      if (Math.abs(moved) >= 1) scroller()?.scrollBy(0, moved);
    }
  }, [later, jump, messages, ...content]);
}

/**
 * Brings a message into view, at its first marked word if it has one. It does so once it is there,
 * and again whenever one of `visit` changes.
 */
export function useReveal(id: number | undefined, visit: unknown[]): void {
  useLayoutEffect(() => {
    if (id === undefined) return;
    const reveal = () => {
      const message = document.getElementById(`m${id}`);
      const view = scroller()?.getBoundingClientRect();
      if (!message || !view) return;
      const word = message.querySelector("mark:not(summary mark)");
      const { top, bottom } = message.getBoundingClientRect();
      if (word) word.scrollIntoView({ block: "center" });
      else if (top < view.top || Math.min(bottom, top + 100) > view.bottom)
        message.scrollIntoView();
    };
    reveal();
    // Marks are drawn a moment later.
    const frame = requestAnimationFrame(reveal);
    return () => cancelAnimationFrame(frame);
  }, [id, ...visit]);
}
