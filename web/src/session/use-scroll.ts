import { useLayoutEffect, useRef } from "preact/hooks";
import type { Loaded } from "./conversation";

const NEAR_END_PX = 80;
/** How much of the window the top bar, the tabs and the toolbar take. */
const COVERED_PX = 140;

export const isAtEnd = () =>
  document.documentElement.scrollHeight - scrollY - innerHeight < NEAR_END_PX;

const toEnd = () => scrollTo(0, document.documentElement.scrollHeight);

/** The steps in view or next below it, with where they are. Any of them may be gone after a render. */
function landmarks(): [Element, number][] {
  const found: [Element, number][] = [];
  for (const step of document.querySelectorAll(".steps > .step")) {
    const { top, bottom } = step.getBoundingClientRect();
    if (bottom > 0 && found.push([step, top]) === 30) break;
  }
  return found;
}

/**
 * Keeps the reader's place as messages come and go: at the end if they were there, and otherwise
 * on the same lines. `content` holds whatever changes the page's height.
 */
export function useScroll(
  { later, jump, messages }: Loaded,
  startAtEnd: boolean,
  content: unknown[],
): void {
  const shown = useRef<Pick<Loaded, "later" | "jump"> | null>(null);
  // Measured while rendering, before the new messages change the page's height.
  const atEnd = isAtEnd();
  const marks = landmarks();

  useLayoutEffect(() => {
    const before = shown.current;
    shown.current = { later, jump };
    if (!before || before.jump !== jump) {
      if (before ? jump?.to === "end" : startAtEnd) toEnd();
      else scrollTo(0, 0);
    } else if (atEnd && !before.later && !later) {
      toEnd();
    } else {
      const [step, top = 0] = marks.find(([step]) => step.isConnected) ?? [];
      const moved = step ? step.getBoundingClientRect().top - top : 0;
      if (Math.abs(moved) >= 1) scrollBy(0, moved);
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
      const word = message?.querySelector("mark:not(summary mark)");
      const { top = 0, bottom = 0 } = (word ?? message)?.getBoundingClientRect() ?? {};
      if (word) word.scrollIntoView({ block: "center" });
      else if (top < COVERED_PX || Math.min(bottom, top + 100) > innerHeight)
        message?.scrollIntoView();
    };
    reveal();
    // Marks are drawn a moment later, and so is the page's own scroll after a link was followed.
    const frame = requestAnimationFrame(reveal);
    return () => cancelAnimationFrame(frame);
  }, [id, ...visit]);
}

/** Keeps a reader at the end of the page when `newest`, which is drawn above them, arrives. */
export function useStayAtEnd(newest: unknown): void {
  const atEnd = isAtEnd();
  useLayoutEffect(() => {
    if (newest !== undefined && atEnd) toEnd();
  }, [newest]);
}
