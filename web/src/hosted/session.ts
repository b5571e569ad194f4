import { batch, computed, signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { agent } from "../api/client";
import { refusedWith } from "../api/error";
import { backoff, readEvents } from "../api/events";
import type { Live, TurnChange } from "../api/types";
import { isHosted } from "../live/fleet";
import { liveRows } from "../live/view";
import { applyChange, type Turn } from "./turns";

/** Follows a hosted session's turns. Leaving never closes it. */
export class HostedSession {
  readonly turns = signal<Turn[]>([]);
  readonly ending = signal<TurnChange["ending"]>(undefined);
  /** Why the session cannot be followed at the moment. */
  readonly error = signal<unknown>(undefined);

  private readonly listed = computed(() =>
    isHosted(liveRows.value.find((row) => row.id === this.id)),
  );
  private connection?: AbortController;
  private timer?: ReturnType<typeof setTimeout>;
  private failures = 0;
  /** Its end has been neither heard nor found out. */
  private open = false;

  constructor(readonly id: string) {}

  /** Connects anew. A hidden tab gives its connection up. */
  readonly connect = async (): Promise<void> => {
    this.hangUp();
    if (document.hidden || !(this.open || this.listed.peek())) return;
    const mine = new AbortController();
    this.connection = mine;
    try {
      await this.read(mine.signal);
    } catch (error) {
      if (mine.signal.aborted) return;
      if (refusedWith(error, 404) || refusedWith(error, 409)) this.markGone();
      else if (this.failures > 0) this.error.value = error;
    }
    if (!mine.signal.aborted) this.timer = setTimeout(this.connect, backoff(this.failures++));
  };

  hangUp(): void {
    clearTimeout(this.timer);
    this.connection?.abort();
  }

  private read(aborted: AbortSignal): Promise<void> {
    const since = this.turns.peek().findLast(({ end }) => end)?.end ?? 0;
    return readEvents(`${agent(this.id)}/turns?since=${since}`, {
      aborted,
      onEvents: (events) =>
        batch(() => {
          this.failures = 0;
          for (const { data } of events) this.take(JSON.parse(data));
        }),
    });
  }

  private take(change: TurnChange): void {
    this.open = !change.ending;
    this.turns.value = applyChange(this.turns.peek(), change);
    this.ending.value = change.ending;
    this.error.value = undefined;
  }

  private markGone(): void {
    this.take({ turns: [], ending: this.ending.peek() });
    this.open = false;
  }
}

/** Follows a session for as long as it is hosted, and on to its last event. */
export function useHosted(id: string, row: Live | undefined): HostedSession {
  const session = useMemo(() => new HostedSession(id), [id]);
  const hosted = isHosted(row);
  useEffect(() => {
    if (hosted) void session.connect();
  }, [session, hosted]);
  useEffect(() => {
    addEventListener("online", session.connect);
    document.addEventListener("visibilitychange", session.connect);
    return () => {
      removeEventListener("online", session.connect);
      document.removeEventListener("visibilitychange", session.connect);
      session.hangUp();
    };
  }, [session]);
  return session;
}
