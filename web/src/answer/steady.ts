import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { SETTLE_MS } from "../keys/guard";
import { notice } from "./notice";
import { panesAround } from "./sight";

const LOOK_MS = 100;

interface Position {
  /** The edges, from the top of the screen. */
  top: number;
  bottom: number;
  /** How far the page and the panes around the box are scrolled, and how far they can be, in all. */
  scroll: number;
  range: number;
}

function positionOf(box: Element): Position {
  const { top, bottom } = box.getBoundingClientRect();
  const position = { top, bottom, scroll: 0, range: 0 };
  for (const pane of [...panesAround(box), document.documentElement]) {
    position.scroll += pane.scrollTop;
    position.range += pane.scrollHeight - pane.clientHeight;
  }
  return position;
}

/** Tells whether a box moved on the screen by anything but the viewer's own scrolling. */
export function shifted(before: Position, after: Position, onlyUp = false): boolean {
  const differs = (a: number, b: number) => Math.abs(a - b) > 2;
  const moves = [after.top - before.top, after.bottom - before.bottom];
  // A pane that grows or shrinks, or whose content does, may scroll by itself.
  const scrolled = differs(before.range, after.range) ? 0 : before.scroll - after.scroll;
  return moves.some((move) => differs(move, 0) && differs(move, scrolled) && !(onlyUp && move > 0));
}

/**
 * Follows whether a box has been in its place for long enough that a tap on it was meant for it.
 * `steady` is for drawing; `meant` looks again in the instant of a tap, and tells the viewer if not.
 */
export function useSteady(
  box: RefObject<HTMLElement | null>,
  onlyUp = false,
): {
  steady: boolean;
  meant: (click: MouseEvent) => boolean;
} {
  const [steady, setSteady] = useState(false);
  const last = useRef<{ position: Position; since: number } | null>(null);

  const confirm = () => {
    if (!box.current) return false;
    const position = positionOf(box.current);
    const before = last.current;
    const since =
      before && !shifted(before.position, position, onlyUp) ? before.since : performance.now();
    last.current = { position, since };
    const settled = performance.now() - since >= SETTLE_MS;
    setSteady(settled);
    return settled;
  };

  useLayoutEffect(() => {
    const forget = () => {
      last.current = null;
    };
    const timer = setInterval(() => document.hidden || confirm(), LOOK_MS);
    document.addEventListener("visibilitychange", forget);
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", forget);
    };
  }, []);

  const meant = (click: MouseEvent) => {
    // A key press has no count of clicks. It goes to the focus, which never passes to another control.
    if (click.detail === 0 || confirm()) return true;
    notice.value = {
      title: "Nothing was sent.",
      text: "That button had only just appeared or moved. Look again, and tap it once more.",
    };
    return false;
  };
  return { steady, meant };
}
