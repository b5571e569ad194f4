import type { Message } from "../api/types";
import { linkId, type Shown } from "../session/steps";
import type { Turn } from "./turns";

/** How long before its echo a prompt may have been stored, in seconds. */
const ECHO_DELAY = 1;

/**
 * Shows each streamed turn in place of its stored copy, however much of that has arrived. The two
 * share no ids, but they share a clock: a turn's copy runs from the first message dated within the
 * turn to the next prompt.
 */
export function merge(stored: Message[], turns: Turn[]): Shown[] {
  if (turns.length === 0) return stored;
  const kept: Message[] = [];
  const results = new Map<string | undefined, string>();
  let copy = false;
  for (const message of stored) {
    copy = turns.some((turn) => within(message, turn)) || (copy && message.kind !== "prompt");
    if (!copy) kept.push(message);
    else if (message.kind === "result") results.set(message.call_id, message.text);
  }

  // Some agents stream no tool output, but do write it down.
  const filled = (message: Shown) =>
    message.kind === "result" && !message.text
      ? { ...message, text: results.get(message.call_id) ?? "" }
      : message;
  const merged = turns.flatMap((turn) => {
    const later = kept.findIndex((message) => (message.at ?? 0) > turn.start);
    return kept
      .splice(0, later < 0 ? kept.length : later)
      .concat(withCopies(turn, stored).map(filled));
  });
  return merged.concat(kept);
}

/** Merges, but shows the stored copy of a turn if its stream lacks the message with this id. */
export function mergeWithLinked(id: number | undefined, stored: Message[], turns: Turn[]): Shown[] {
  const merged = merge(stored, turns);
  const kept = stored.find((message) => message.id === id);
  if (!kept || merged.some((message) => linkId(message) === id)) return merged;
  const its = turns.findLast((turn) => turn.start - ECHO_DELAY <= (kept.at ?? 0));
  return merge(
    stored,
    turns.filter((turn) => turn !== its),
  );
}

/** Gives each streamed message its stored copy, where one is plainly the same. Only that has an address. */
function withCopies(turn: Turn, stored: Message[]): Shown[] {
  const key = ({ kind, call_id, text }: Message) => `${kind} ${call_id ?? text.trim()}`;
  const copies = new Map<string, Message[]>();
  for (const message of stored) {
    if (within(message, turn))
      copies.set(key(message), [...(copies.get(key(message)) ?? []), message]);
  }
  return turn.messages.map((message) => {
    const copy = copies.get(key(message))?.shift();
    return copy ? { ...message, storedId: copy.id, delegates: copy.delegates } : message;
  });
}

function within({ at, kind, text }: Message, turn: Turn): boolean {
  if (at === undefined || at > (turn.end ?? Infinity)) return false;
  if (at > turn.start) return true;
  return (
    kind === "prompt" &&
    at >= turn.start - ECHO_DELAY &&
    text.trim() === turn.messages[0]?.text.trim()
  );
}
