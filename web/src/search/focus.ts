import { signal } from "@preact/signals";
import { createRef } from "preact";
import { isTaken } from "../keys/event";

export const searchField = createRef<HTMLInputElement>();

/** True from Enter or Down in the field until the results are there to take the focus. */
export const resultsWanted = signal(false);

/** Moves through the results by the arrows. Escape and any typing go back to the field. */
export function moveInResults(event: KeyboardEvent, results: HTMLElement): void {
  if (isTaken(event)) return;
  const { key, target } = event;
  const row = target instanceof Element ? target.closest(".hit") : null;
  if (key === "ArrowDown" || key === "ArrowUp") {
    if (!row) return;
    event.preventDefault();
    const rows = [...results.querySelectorAll(".hit")];
    const to = rows.indexOf(row) + (key === "ArrowDown" ? 1 : -1);
    if (to < 0) searchField.current?.focus();
    rows[to]?.querySelector("a")?.focus({ preventScroll: true });
    rows[to]?.scrollIntoView({ block: "nearest" });
  } else if (key === "ArrowRight" || key === "ArrowLeft") {
    const unfold = key === "ArrowRight";
    row?.querySelector<HTMLElement>(`[aria-expanded="${!unfold}"]`)?.click();
  } else if (key === "Escape" || key === "Backspace" || /^[^/?]$/u.test(key)) {
    if (key !== " " || !(target instanceof HTMLButtonElement)) searchField.current?.focus();
  }
}
