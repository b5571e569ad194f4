import type { Message, TurnChange } from "../api/types";

/** A streamed turn. Times are the daemon's, in seconds. */
export interface Turn {
  id: string;
  start: number;
  end?: number;
  /** Their ids lie below this. They are negative, since stored messages have the positive ones. */
  base: number;
  messages: Message[];
}

/** More than the daemon streams of one turn. */
const MOST_MESSAGES = 1_000_000;

/** Applies an event. A turn that is neither over nor running is left to the stored conversation. */
export function applyChange(before: Turn[], change: Pick<TurnChange, "turns" | "running">): Turn[] {
  const turns = [...before];
  for (const { messages: changed, appended, ...head } of change.turns) {
    const old = turns.find(({ id }) => id === head.id);
    const base = old?.base ?? (turns.at(-1)?.base ?? 0) - MOST_MESSAGES;
    const messages = [...(old?.messages ?? [])];
    for (const message of changed) messages[message.id - 1] = { ...message, id: base - message.id };
    const last = messages.at(-1);
    if (last && appended) messages[messages.length - 1] = { ...last, text: last.text + appended };
    turns[old ? turns.indexOf(old) : turns.length] = { ...head, base, messages };
  }
  return turns.filter(({ id, end }) => end !== undefined || id === change.running);
}
