const FIELDS = "input:not([type=checkbox], [type=radio]), textarea, select";

export const within = ({ target }: Event, selector: string) =>
  target instanceof Element && target.closest(selector) !== null;

export const inField = (event: Event) => within(event, FIELDS);

export const isCharacter = ({ key }: KeyboardEvent) => /^.$/u.test(key);

/** Whether Ctrl, Alt or Meta makes a shortcut of the key. */
export function isShortcut({ key, ctrlKey, altKey, metaKey }: KeyboardEvent): boolean {
  // Windows reports AltGr, which some layouts need for "/" and "?", as Ctrl and Alt.
  const altGr = ctrlKey && altKey && /^[^a-z\d]$/iu.test(key);
  return metaKey || ((ctrlKey || altKey) && !altGr);
}

/** Whether the key is part of composing a character. Safari gives the last such key this code. */
export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

/** Tells whether a key is meant for a field, a dialog, or a shortcut of the browser's. */
export function isTaken(event: KeyboardEvent): boolean {
  if (event.defaultPrevented || isComposing(event) || isShortcut(event)) return true;
  if (inField(event) || within(event, "dialog")) return true;
  if (!event.key.startsWith("Arrow")) return false;
  // Arrows also select text, move among radio buttons, and scroll a box that has the focus.
  return event.shiftKey || within(event, "input, :focus[tabindex='0']:not(a, button)");
}

/** Names the key as a command does. Caps Lock does not turn "this one" into "all". */
export function keyOf(event: KeyboardEvent): string {
  if (!isCharacter(event) || !event.getModifierState("CapsLock")) return event.key;
  return event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
}
