import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** How much of a box its window and panes show. All is in pixels from the top of the box. */
export interface View {
  from: number;
  to: number;
  height: number;
}

const SLACK_PX = 2;
/** How much of one screenful is shown again in the next. A pane may fade out at its edge. */
const OVERLAP_PX = 40;

/** Extends the part that has been shown from the top of a box, unless the view leaves a gap. */
export const shownAfter = (shown: number, { from, to }: View) =>
  from <= shown + SLACK_PX ? Math.max(shown, to) : shown;

/**
 * Gives the place in a box that must still be brought into view, if any. A box that fits must be
 * wholly in view. Of a taller one every part must have been, and its end must be now.
 */
export function unseen(shown: number, { from, to, height }: View): number | undefined {
  const room = to - from;
  if (height <= room + SLACK_PX) {
    return from <= SLACK_PX && to >= height - SLACK_PX ? undefined : 0;
  }
  if (shown < height - SLACK_PX) return Math.max(0, shown - OVERLAP_PX);
  return to >= height - SLACK_PX && from < height - room / 2 ? undefined : height - room;
}

/** Lists the elements around one that cut off their content, from the inside out. */
export function panesAround(element: Element): Element[] {
  const panes: Element[] = [];
  for (let at = element.parentElement; at && at !== document.body; at = at.parentElement) {
    if (getComputedStyle(at).overflowY !== "visible") panes.push(at);
  }
  return panes;
}

function viewOf(box: Element): View {
  const { top, height } = box.getBoundingClientRect();
  const panes = panesAround(box).map((pane) => pane.getBoundingClientRect());
  const from = Math.max(0, ...panes.map((pane) => pane.top));
  const to = Math.min(innerHeight, ...panes.map((pane) => pane.bottom));
  return { from: from - top, to: to - top, height };
}

/**
 * Follows how much of a box has been on the screen since its `content` last changed. The returned
 * function tells whether that is all of it, and otherwise scrolls to what is missing.
 */
export function useSight(box: RefObject<HTMLElement | null>, content: unknown): () => boolean {
  const shown = useRef(0);
  const look = () => {
    if (!box.current) return;
    const view = viewOf(box.current);
    shown.current = Math.min(view.height, shownAfter(shown.current, view));
  };
  useLayoutEffect(() => {
    shown.current = 0;
    look();
    addEventListener("scroll", look, { capture: true, passive: true });
    return () => removeEventListener("scroll", look, { capture: true });
  }, [content]);

  return () => {
    if (!box.current) return false;
    look();
    const missing = unseen(shown.current, viewOf(box.current));
    if (missing === undefined) return true;
    for (const pane of [...panesAround(box.current), document.documentElement]) {
      pane.scrollBy(0, missing - viewOf(box.current).from);
    }
    return false;
  };
}
