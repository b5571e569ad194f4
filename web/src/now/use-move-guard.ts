import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { notice } from "../answer/notice";

/** About how long it takes to see that a row has moved, and hold back a click. */
const SETTLE_MS = 500;
/** A row that moves less is still under a pointer that was aimed at it. */
const LEEWAY_PX = 8;

/**
 * Keeps a row that has just moved or appeared from taking a click that was meant for another.
 * Meanwhile the row is `aria-disabled`. Scrolling is no move, and neither is the first drawing.
 */
export function useMoveGuard(list: RefObject<HTMLElement | null>): (click: MouseEvent) => void {
  const tops = useRef(new Map<HTMLElement, number>());
  const timers = useRef(new WeakMap<HTMLElement, ReturnType<typeof setTimeout>>());

  const measure = () => {
    const before = tops.current;
    const scrolled = scrollY + (list.current?.scrollTop ?? 0);
    const rows = [...(list.current?.querySelectorAll<HTMLElement>(".live-row") ?? [])];
    tops.current = new Map(rows.map((row) => [row, row.getBoundingClientRect().top + scrolled]));
    if (before.size === 0) return;
    for (const [row, top] of tops.current) {
      if (Math.abs(top - (before.get(row) ?? Infinity)) <= LEEWAY_PX) continue;
      row.setAttribute("aria-disabled", "true");
      clearTimeout(timers.current.get(row));
      timers.current.set(
        row,
        setTimeout(() => row.removeAttribute("aria-disabled"), SETTLE_MS),
      );
    }
  };

  useLayoutEffect(measure);
  // A banner or an ask that grows moves rows without the list being drawn again.
  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    for (const box of [document.body, list.current, list.current?.firstElementChild]) {
      if (box) observer.observe(box);
    }
    return () => observer.disconnect();
  }, []);

  return (click) => {
    const target = click.target as Element;
    // A key press has no count of clicks, and goes to the focus.
    if (click.detail === 0 || !target.closest(".live-row[aria-disabled] :is(a, button)")) return;
    click.preventDefault();
    click.stopPropagation();
    notice.value = {
      title: "Nothing was sent.",
      text: "That row had only just appeared or moved. Look again, and choose it once more.",
      calm: true,
    };
  };
}
