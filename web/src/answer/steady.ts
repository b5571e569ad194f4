import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { notice } from "./notice";

/** About how long a finger takes to land, once its owner has decided. */
const SETTLE_MS = 700;
const LOOK_MS = 100;

interface Position {
  /** The edges, from the top of the screen. */
  top: number;
  bottom: number;
  scroll: number;
  pageHeight: number;
}

/** Tells whether a box moved on the screen by anything but the viewer's own scrolling. */
export function shifted(before: Position, after: Position, onlyUp = false): boolean {
  const differs = (a: number, b: number) => Math.abs(a - b) > 2;
  const moves = [after.top - before.top, after.bottom - before.bottom];
  // A page that grows or shrinks may scroll by itself.
  const scrolled = differs(before.pageHeight, after.pageHeight) ? 0 : before.scroll - after.scroll;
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
    const { top, bottom } = box.current.getBoundingClientRect();
    const pageHeight = document.documentElement.scrollHeight;
    const position = { top, bottom, scroll: scrollY, pageHeight };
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
