/** Copies an element's text, and says how that went. */
export async function copyText(element: HTMLElement | null): Promise<string> {
  if (!element) return "";
  if (await copy(element.textContent ?? "")) return "Copied";
  element.closest("details")?.setAttribute("open", "");
  getSelection()?.selectAllChildren(element);
  return "Selected: now copy it yourself";
}

/** Puts text on the clipboard, and tells whether the browser allowed that. */
export async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copySelected(text);
  }
}

/** Plain HTTP has no clipboard, but what is selected can still be copied. */
function copySelected(text: string): boolean {
  const holder = Object.assign(document.createElement("pre"), { textContent: text });
  Object.assign(holder.style, { position: "fixed", top: "0", opacity: "0", userSelect: "text" });
  // Nothing outside a modal dialog can be selected.
  (document.querySelector("dialog[open]") ?? document.body).append(holder);
  getSelection()?.selectAllChildren(holder);
  const copied = document.execCommand("copy");
  holder.remove();
  return copied;
}
