// A page holds one stretch of a conversation, which moves as it is read. No id is ever worked out
// from another: the next number may be the former id of a message far away.
import type { Message, MessagePage, MessageQuery } from "../api/types";

/** Messages read at a time. */
export const PAGE = 100;
/** Messages held at most, however long the session is. */
const MOST = 500;

/** Messages in order, with none left out between them. */
export interface Stretch {
  messages: Message[];
  /** Whether there are messages before these. */
  earlier: boolean;
  /** Whether there are messages after these. If not, the stretch grows with the session. */
  later: boolean;
  /** That of the pages which the messages came in. Those of another cannot be joined to them. */
  edition: string;
}

/** An end of the conversation, or a message's id. */
export type Place = "start" | "end" | number;

export type Read = (query: MessageQuery) => Promise<MessagePage>;

/** Reads the messages around a place: at an end, `atEnd` of them. */
export async function open(read: Read, place: Place, atEnd = 2 * PAGE): Promise<Stretch> {
  if (typeof place !== "number") {
    const fromStart = place === "start";
    const order = fromStart ? "oldest" : "newest";
    const { messages, next, edition } = await read({ order, limit: atEnd });
    return {
      messages: fromStart ? messages : messages.toReversed(),
      earlier: !fromStart && next !== null,
      later: fromStart && next !== null,
      edition,
    };
  }
  const [back, on] = await Promise.all([
    read({ order: "newest", until: place, limit: PAGE }),
    read({ order: "oldest", after: place, limit: PAGE }),
  ]);
  if (back.edition !== on.edition) return open(read, place);
  return {
    messages: back.messages.toReversed().concat(on.messages),
    earlier: back.next !== null,
    later: on.next !== null,
    edition: on.edition,
  };
}

/** Reads a stretch again whose messages may have been replaced. */
async function reread(read: Read, known: Stretch): Promise<Stretch> {
  const from = known.earlier ? known.messages[0]?.id : undefined;
  const limit = Math.min(known.messages.length + PAGE, MOST);
  const { messages, next, edition } = await read({ order: "oldest", from, limit });
  if (from !== undefined && messages.length === 0) return open(read, "end");
  return { messages, earlier: known.earlier, later: next !== null, edition };
}

/** Adds a page at the start, and lets go of the end if that makes too many. */
export async function readEarlier(read: Read, known: Stretch): Promise<Stretch> {
  const first = known.messages[0];
  if (!first || !known.earlier) return known;
  const page = await read({ order: "newest", before: first.id, limit: PAGE });
  if (page.edition !== known.edition) return readEarlier(read, await reread(read, known));
  return keepStart({
    ...known,
    messages: page.messages.toReversed().concat(known.messages),
    earlier: page.next !== null,
  });
}

/** Adds a page at the end. */
export async function readLater(read: Read, known: Stretch): Promise<Stretch> {
  const after = known.messages.at(-1)?.id;
  const { messages, next, edition } = await read({ order: "oldest", after, limit: PAGE });
  if (edition !== known.edition) return reread(read, known);
  return {
    ...known,
    messages: messages.length > 0 ? known.messages.concat(messages) : known.messages,
    later: next !== null,
  };
}

/** Reads the messages again if they have been replaced. */
export async function keepTrue(read: Read, known: Stretch): Promise<Stretch> {
  const id = known.messages[0]?.id;
  const none = await read({ order: "oldest", after: id, until: id });
  return none.edition === known.edition ? known : reread(read, known);
}

/** Tells whether a stretch of another edition only goes on from the whole of an earlier one. */
export const extendsWhole = (was: Stretch, is: Stretch): boolean =>
  !was.earlier &&
  !was.later &&
  was.messages.every((message, i) => JSON.stringify(message) === JSON.stringify(is.messages[i]));

export const keepStart = (s: Stretch): Stretch =>
  s.messages.length > MOST ? { ...s, messages: s.messages.slice(0, MOST), later: true } : s;

export const keepEnd = (s: Stretch, most = MOST): Stretch =>
  s.messages.length > most ? { ...s, messages: s.messages.slice(-most), earlier: true } : s;
