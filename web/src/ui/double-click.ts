/**
 * Keeps the second half of a double click from pressing anything but what the first half pressed.
 * The first may have removed its button, and another may have taken the place.
 */
export function guardDoubleClicks(): void {
  let first: Element | null = null;
  const guard = (event: MouseEvent) => {
    if (!(event.target instanceof Element)) return;
    const control = event.target.closest("button, a");
    if (event.detail <= 1) {
      first = control;
    } else if (control && control !== first) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  addEventListener("click", guard, { capture: true });
  addEventListener("keydown", dropHeldEnter, { capture: true });
}

/** A held Enter would press a button, or submit a form, again and again. */
function dropHeldEnter(event: KeyboardEvent): void {
  const sends = event.target instanceof Element && event.target.matches("button, input");
  if (sends && event.key === "Enter" && event.repeat) event.preventDefault();
}
