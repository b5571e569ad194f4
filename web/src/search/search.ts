import { signal } from "@preact/signals";
import type { Hit } from "../api/types";
import type { findHits, Query } from "./api";

interface Progress {
  /** Undefined until there is a hit, or it is certain that there is none. */
  hits?: Hit[];
  /** Where to go on, if there may be more. */
  next?: string;
  /** How many requests the read that is under way has sent; 0 if there is none. */
  requests: number;
  error?: unknown;
}

/** The hits of one query, read as far as they are wanted. A new read cancels the one under way. */
export class Search {
  readonly progress = signal<Progress>({ requests: 0 });
  private reading?: AbortController;

  constructor(
    readonly query: Query,
    private readonly find: typeof findHits,
  ) {}

  /** Searches from the start. The hits that are shown stay until as many have been found again. */
  restart(): Promise<void> {
    return this.read([], undefined, this.progress.peek().hits?.length || 1);
  }

  /** Reads on until there is another hit, or no more text. */
  more(): Promise<void> {
    const { hits = [], next } = this.progress.peek();
    return next ? this.read(hits, next, hits.length + 1) : this.restart();
  }

  stop(): void {
    this.reading?.abort();
    this.progress.value = { ...this.progress.peek(), requests: 0 };
  }

  private async read(kept: Hit[], from: string | undefined, wanted: number): Promise<void> {
    this.reading?.abort();
    this.reading = new AbortController();
    const { signal } = this.reading;
    const hits = new Map(kept.map((hit) => [this.keyOf(hit), hit]));
    let [next, requests] = [from, 0];
    try {
      do {
        this.progress.value = { ...this.progress.peek(), requests: ++requests, error: undefined };
        const page = await this.find(this.query, next, signal);
        signal.throwIfAborted();
        for (const hit of page.results) {
          if (!hits.has(this.keyOf(hit))) hits.set(this.keyOf(hit), hit);
        }
        next = page.next ?? undefined;
      } while (next && hits.size < wanted);
      this.progress.value = { hits: [...hits.values()], next, requests: 0 };
    } catch (error) {
      if (!signal.aborted) this.progress.value = { ...this.progress.peek(), requests: 0, error };
    }
  }

  private keyOf(hit: Hit): string {
    return this.query.session_id ? placeOf(hit) : hit.session_id;
  }
}

/** Names the text that a hit is in, uniquely among all sessions. */
export const placeOf = (hit: Hit) => `${hit.session_id}/${hit.message_id}/${hit.kind}`;
