import { signal } from "@preact/signals";
import { notice } from "../answer/notice";
import { type Offer, offers } from "./commands";
import { inField, isCharacter, isComposing, isShortcut, isTaken, keyOf, within } from "./event";
import { KeyGuard } from "./guard";

/** Which of the keyboard's own dialogs is open. */
export const overlay = signal<"palette" | "sheet" | null>(null);

/** What the palette's field holds. It takes what is typed while the palette's code is loading. */
export const paletteQuery = signal("");

/** What was on offer when the palette was opened. An ask that comes behind it has not been seen. */
export let offeredBefore: Offer[] = [];

const TOO_SOON = {
  title: "Nothing was sent.",
  text: "That key came right after another, or as the page changed. Look again, and press it once more.",
  calm: true,
};

const guard = new KeyGuard();
/** The key of the last command, for as long as it is held. */
let held: string | undefined;

/** Runs a command, unless it may have been meant for something else. */
export function run(offer: Offer, at: number): void {
  if (!guard.admit(offer, at)) {
    notice.value = TOO_SOON;
    return;
  }
  // A failure stays until it is put away.
  if (notice.value?.calm) notice.value = null;
  offer.command.run();
}

function press(event: KeyboardEvent): void {
  // A browser that fills in a field sends an event with no key.
  if (!event.key) return;
  if (!event.repeat) held = undefined;
  // A held key neither types into the field that it opened, nor presses a button again.
  const stuck = inField(event) ? event.key === held : event.key === "Enter";
  if (event.repeat && stuck) event.preventDefault();

  if (opensPalette(event)) togglePalette(event);
  else if (inField(event)) pressInField(event);
  else if (!isTaken(event)) pressOnPage(event);
  else if (overlay.value === "palette") typeAhead(event);
}

const opensPalette = (event: KeyboardEvent) =>
  event.key.toLowerCase() === "k" &&
  (event.ctrlKey || event.metaKey) &&
  !(event.altKey || event.shiftKey) &&
  // On a Mac, Ctrl+K in a field deletes the rest of the line.
  !(event.ctrlKey && inField(event) && navigator.platform.startsWith("Mac"));

function togglePalette(event: KeyboardEvent): void {
  event.preventDefault();
  if (event.repeat || (!overlay.value && document.querySelector("dialog[open]"))) return;
  paletteQuery.value = "";
  offeredBefore = offers.value;
  overlay.value = overlay.value === "palette" ? null : "palette";
}

function typeAhead(event: KeyboardEvent): void {
  if (!isCharacter(event) || isShortcut(event)) return;
  event.preventDefault();
  paletteQuery.value += event.key;
}

function pressInField(event: KeyboardEvent): void {
  if (isComposing(event) || isCharacter(event)) guard.type(event.timeStamp);
  else if (["Escape", "Enter", "Tab", "ArrowDown"].includes(event.key)) guard.endTyping();
  const leaves = event.key === "Escape" && !isComposing(event) && !event.defaultPrevented;
  if (leaves && !within(event, "dialog")) (event.target as HTMLElement).blur();
}

function pressOnPage(event: KeyboardEvent): void {
  const at = event.timeStamp;
  // A dialog that has been asked for, or has lost the focus, still covers the page.
  if (overlay.value || document.querySelector("dialog[open]")) {
    if (overlay.value === "palette") typeAhead(event);
    return;
  }
  if (event.key === "Escape") {
    guard.endTyping();
    notice.value = null;
  }
  const offer = offers.value.findLast(({ command }) => command.keys?.includes(keyOf(event)));
  if (isCharacter(event) && guard.stillTyping(at, offer)) {
    guard.type(at);
    return;
  }
  if (!offer) {
    if (isCharacter(event)) guard.disturb(at);
    return;
  }
  event.preventDefault();
  if (event.repeat && !offer.command.repeats) return;
  held = event.key;
  run(offer, at);
}

/** Listens to the keyboard until the returned function is called. */
export function listenToKeys(): () => void {
  const listening = new AbortController();
  const { signal } = listening;
  const disturb = (event: Event) => guard.disturb(event.timeStamp);
  addEventListener("keydown", press, { signal });
  addEventListener("pointerdown", () => guard.endTyping(), { signal });
  addEventListener("focus", disturb, { signal });
  document.addEventListener("visibilitychange", disturb, { signal });
  // Escape closes a dialog, which may have hidden an ask. Its "close" can come after the next key.
  const cancel = (event: Event) => {
    disturb(event);
    overlay.value = null;
  };
  addEventListener("cancel", cancel, { signal, capture: true });
  return () => listening.abort();
}
