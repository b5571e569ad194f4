import { signal } from "@preact/signals";
import { api } from "../api/client";
import { refusedWith } from "../api/error";
import type { Session } from "../api/types";
import { type Counts, countChanges } from "../changes/counts";
import { singleFlight } from "../ui/single-flight";
import {
  extendsWhole,
  keepEnd,
  keepStart,
  keepTrue,
  open,
  type Place,
  type Read,
  readEarlier,
  readLater,
  type Stretch,
} from "./stretch";

interface Facts {
  session: Session;
  subagents: Session[];
  forks: Session[];
}

interface Reading extends Stretch {
  /** The end that the reader last asked for. Each request is a new object. */
  jump?: { to: "start" | "end" };
  /** The id of a message that was asked for and is not there. */
  lacks?: number;
  /** The id that this message has now, if it has another. */
  movedTo?: number;
}

export type Loaded = Facts &
  Reading & {
    /** Rises when messages have been replaced, so that ids from before may be former ones. */
    rewrites: number;
  };

/** Messages kept of a conversation that is left: enough to fill a window, and quick to draw. */
const KEPT = 40;

type Move = Place | "earlier" | "later";

/** One session's conversation: a stretch of it, which follows the session while it holds the end. */
export class Conversation {
  readonly loaded = signal<Loaded | undefined>(undefined);
  readonly error = signal<unknown>(undefined);
  /** How much the session has edited. */
  readonly changes = signal<Counts | undefined>(undefined);
  /** Whether it was ever read, so that a session which is not found has been removed. */
  wasLoaded = false;
  private move?: Move;
  private stale = true;
  /** How many messages are read from an end at first, if not the usual number. */
  private first?: number;

  constructor(
    private readonly id: string,
    private readonly inherited: boolean,
    private readonly readerAtEnd: () => boolean,
  ) {}

  /** Reads what may have changed, and tries again what failed. */
  readonly refresh = (): void => {
    this.stale = true;
    this.work();
  };

  /** Moves the stretch to a place, or by a page. A place replaces any move that is not done yet. */
  go(move: Move): void {
    if (move === "earlier" || move === "later") this.move ??= move;
    else this.move = move;
    this.work();
  }

  /** Reads as much as a reader who comes later sees at first. */
  preload(): void {
    if (!this.stale) return;
    this.first = KEPT;
    this.work();
  }

  /** Readies it for a reader who comes back, to the newest message. */
  leave(): void {
    const known = this.loaded.peek();
    if (known?.later) this.go("end");
    else if (known) this.loaded.value = { ...known, ...keepEnd(known, KEPT) };
  }

  /** If this fails, the counts stay as they were. The view of the changes says why. */
  readonly countChanges = singleFlight(async () => {
    this.changes.value = await countChanges(this.id, "session").catch(() => this.changes.peek());
  });

  private readonly read: Read = (query) =>
    api.messages(this.id, { ...query, inherited: this.inherited });

  private readonly work = singleFlight(async () => {
    const { move, stale } = this;
    const known = this.loaded.peek();
    if (move === undefined && !stale) return;
    // A move does not follow the session, so a refresh is still owed after it.
    if (known && move !== undefined && stale) this.work();
    else this.stale = false;
    try {
      const [facts, reading] = await Promise.all([
        known && move !== undefined ? known : this.readFacts(),
        known ? this.advance(known, move) : this.arrive(typeof move === "number" ? move : "end"),
      ]);
      if (this.move === move) this.move = undefined;
      const rewritten = known && known.edition !== reading.edition && !extendsWhole(known, reading);
      const rewrites = (known?.rewrites ?? 0) + (rewritten ? 1 : 0);
      this.loaded.value = { ...known, ...facts, ...reading, rewrites };
      this.error.value = undefined;
      this.wasLoaded = true;
    } catch (error) {
      this.stale = false;
      this.error.value = error;
      if (refusedWith(error, 404)) this.loaded.value = undefined;
    }
  });

  private async readFacts(): Promise<Facts> {
    const [session, subagents, forks] = await Promise.all([
      api.session(this.id),
      this.readSubagents(),
      api.forks(this.id),
    ]);
    return { session, subagents, forks: forks.sessions };
  }

  private async readSubagents(): Promise<Session[]> {
    const subagents: Session[] = [];
    let before: string | undefined;
    do {
      const page = await api.sessions({ parent: this.id, limit: 500, before });
      subagents.push(...page.running, ...page.sessions);
      before = page.next ?? undefined;
    } while (before);
    return subagents.sort((a, b) => a.started_at - b.started_at);
  }

  private async arrive(place: Place): Promise<Reading> {
    const stretch = await open(this.read, place, this.first);
    if (typeof place !== "number" || holds(stretch, place)) {
      return { ...stretch, lacks: undefined, movedTo: undefined };
    }
    const query = { order: "oldest", from: place, until: place, inherited: true } as const;
    const id = (await api.messages(this.id, query)).messages[0]?.id;
    return { ...stretch, lacks: place, movedTo: id === place ? undefined : id };
  }

  private async advance(
    { messages, earlier, later, edition }: Stretch,
    move: Move | undefined,
  ): Promise<Reading> {
    const known = { messages, earlier, later, edition };
    switch (move) {
      case undefined:
        return later ? keepTrue(this.read, known) : this.follow(known);
      case "earlier":
        return readEarlier(this.read, known);
      case "later":
        return keepEnd(await readLater(this.read, known));
      case "start":
      case "end": {
        const there = move === "start" ? !earlier : !later;
        return { ...(there ? known : await open(this.read, move)), jump: { to: move } };
      }
      default:
        return holds(known, move) ? known : this.arrive(move);
    }
  }

  /** Adds what is new. A reader at the end stays there, and any other keeps what they are reading. */
  private async follow(known: Stretch): Promise<Stretch> {
    if (known.messages.length === 0) return open(this.read, "end");
    const grown = await readLater(this.read, known);
    if (!this.readerAtEnd()) return keepStart(grown);
    return grown.later ? open(this.read, "end") : keepEnd(grown);
  }
}

const holds = ({ messages }: Stretch, id: number) => messages.some((message) => message.id === id);
