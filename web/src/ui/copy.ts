/** Copies an element's text, and says how that went. */
export async function copyText(element: HTMLElement | null): Promise<string> {
  if (!element) return "";
  try {
    await navigator.clipboard.writeText(element.textContent ?? "");
    return "Copied";
  } catch {
    // Plain HTTP has no clipboard, but a selection that is in sight can still be copied.
    element.closest("details")?.setAttribute("open", "");
    getSelection()?.selectAllChildren(element);
    return document.execCommand("copy") ? "Copied" : "Selected: now copy it yourself";
  }
}
