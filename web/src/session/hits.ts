import { signal } from "@preact/signals";
import { api } from "../api/client";
import type { Hit } from "../api/types";
import { singleFlight } from "../ui/single-flight";

/** Hits read before the reader has come near them. */
const AT_FIRST = 300;

export interface Found {
  /** The matching messages, in order. */
  ids: number[];
  /** Whether the title matches, though no message does. */
  title: boolean;
  /** Matches the words as they are written in those messages. */
  pattern?: RegExp;
  /** Whether there may be more after these. */
  more: boolean;
}

/** The messages of one session that match a query, read as far as they are needed. */
export class Hits {
  readonly found = signal<Found | undefined>(undefined);
  readonly error = signal<unknown>(undefined);
  private readonly ids = new Set<number>();
  private readonly words = new Set<string>();
  private next: string | null | undefined;
  private past = 0;

  constructor(
    private readonly session: string,
    private readonly query: string,
  ) {}

  /** Reads on until a hit after this message is known, or there is none. */
  reach(id: number): void {
    this.past = id;
    this.read();
  }

  readonly read = singleFlight(async () => {
    const query = { session_id: this.session, q: this.query, limit: 100 };
    try {
      while (
        this.next !== null &&
        (this.ids.size < AT_FIRST || Math.max(...this.ids) <= this.past)
      ) {
        const page = await api.search({ ...query, before: this.next });
        const none = this.ids.size + page.results.length === 0 && page.next === null;
        const { results } = none ? await api.search({ ...query, kind: "title" }) : page;
        this.next = page.next;
        this.add(results);
      }
      this.error.value = undefined;
    } catch (error) {
      this.error.value = error;
    }
  });

  private add(hits: Hit[]): void {
    const known = this.words.size;
    for (const hit of hits) {
      if (hit.message_id !== null) this.ids.add(hit.message_id);
      for (const word of wordsOf(hit.parts)) this.words.add(word);
    }
    this.found.value = {
      ids: [...this.ids].sort((a, b) => a - b),
      title: hits.some(({ kind }) => kind === "title"),
      pattern: this.words.size === known ? this.found.peek()?.pattern : patternOf(this.words),
      more: this.next !== null,
    };
  }
}

/** A letter or digit of a script that puts spaces between its words. */
const LETTER =
  "(?![\\p{scx=Han}\\p{scx=Hira}\\p{scx=Kana}\\p{scx=Hang}\\p{scx=Thai}])[\\p{L}\\p{N}]";
const [STARTS, ENDS] = [new RegExp(`^${LETTER}`, "u"), new RegExp(`${LETTER}$`, "u")];

/** Gives a pattern for each match of a snippet. One that is a whole word there matches only whole words. */
export function wordsOf(parts: Hit["parts"]): string[] {
  return parts.flatMap(({ text, match }, i) => {
    if (!match || !text.trim()) return [];
    const opens = STARTS.test(text) && !ENDS.test(parts[i - 1]?.text ?? "");
    const closes = ENDS.test(text) && !STARTS.test(parts[i + 1]?.text ?? "");
    const literal = text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
    return `${opens ? "(?<![A-Za-zÀ-ԯ0-9])" : ""}${literal}${closes ? "(?![A-Za-zÀ-ԯ0-9])" : ""}`;
  });
}

export const patternOf = (words: Iterable<string>) =>
  new RegExp([...words].sort((a, b) => b.length - a.length).join("|"), "giu");
