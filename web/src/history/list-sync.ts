// Keeps one filtered session list in step with the live view, reloading it only when the catalog
// version says so.
import { signal } from "@preact/signals";
import type { LiveView, Session, SessionPage, Version } from "../api/types";
import { amend, append, coversAll, fromPage, joins, type List, merge, patch } from "./list";

export const COOLDOWN_MS = 1000;
export const RETRY_MS = 5000;

type View = Pick<LiveView, "catalog_version" | "sessions">;

export interface Source {
  readLive(): Promise<View>;
  readPage(before?: string): Promise<SessionPage>;
  /** Reads whatever else must be as fresh as the list. */
  readBeside?(): Promise<void>;
  /** An archived list is never patched: its rows keep their stored order. */
  archived?: boolean;
}

const same = (a: Version, b: Version) => a.generation === b.generation && a.revision === b.revision;

export class ListSync {
  /** What to show; undefined until the first list arrives. */
  readonly list = signal<List | undefined>(undefined);
  /** Why the latest reload failed, if it did. */
  readonly error = signal<unknown>(undefined);

  /** The latest view given to observe. Only these patch rows, since only these come in order. */
  private view?: View;
  /** The version of the shown list, and the ids that were live when it was read. */
  private settled?: { version: Version; ids: Set<string> };
  private wanted: "no" | "if-stale" | "yes" | "at-once" = "no";
  private inFlight = false;
  private cooldown?: ReturnType<typeof setTimeout>;
  private paused = false;

  constructor(private readonly source: Source) {}

  /** Takes each live view, in order. */
  observe(view: View): void {
    this.view = view;
    this.show(this.list.peek());
    if (this.wanted === "no") this.wanted = "if-stale";
    this.reloadIfDue();
  }

  /** Reloads for something that the user did: it skips the cooldown, not the single flight. */
  refresh(): void {
    this.wanted = "at-once";
    this.reloadIfDue();
  }

  /** Shows the user's own edit now, since a busy index can hold a reload back, and reloads. */
  edited(id: string, session?: Session): void {
    const list = this.list.peek();
    this.show(list && amend(list, id, session));
    this.refresh();
  }

  /** Starts no request while paused, and keeps what is loaded. */
  setPaused(paused: boolean): void {
    this.paused = paused;
    this.reloadIfDue();
  }

  /** Adds the next page, or throws. */
  async loadMore(): Promise<void> {
    const cursor = this.list.peek()?.next;
    if (!cursor) return;
    const page = await this.source.readPage(cursor);
    const list = this.list.peek();
    // A reload that went deeper meanwhile has left this page out of date.
    if (list?.next === cursor) this.show(append(list, page));
  }

  private show(list: List | undefined): void {
    const patchable = list && this.view && !this.source.archived;
    this.list.value = patchable ? patch(list, this.view?.sessions ?? []) : list;
  }

  private stale(): boolean {
    const { view, settled } = this;
    if (!view || !settled) return true;
    const unknownID = view.sessions.some((row) => !settled.ids.has(row.id));
    return unknownID || !same(view.catalog_version, settled.version);
  }

  private reloadIfDue(): void {
    if (this.paused || this.inFlight || this.wanted === "no") return;
    if (this.cooldown !== undefined && this.wanted !== "at-once") return;
    const needed = this.wanted !== "if-stale" || this.stale();
    this.wanted = "no";
    if (needed) void this.runReload();
  }

  private async runReload(): Promise<void> {
    clearTimeout(this.cooldown);
    this.inFlight = true;
    let accepted = false;
    let rest = COOLDOWN_MS;
    try {
      accepted = await this.reload();
      this.error.value = undefined;
    } catch (error) {
      this.error.value = error;
      rest = RETRY_MS;
    }
    this.inFlight = false;
    if (!accepted && this.wanted !== "at-once") this.wanted = "yes";
    this.cooldown = setTimeout(() => {
      this.cooldown = undefined;
      this.reloadIfDue();
    }, rest);
    this.reloadIfDue();
  }

  /** Reads live, the list and live again, and reports whether the version held still. */
  private async reload(): Promise<boolean> {
    const before = await this.source.readLive();
    const version = before.catalog_version;
    // Nothing is known of what changed across a restart, so every loaded page is read again.
    const enough = this.settled?.version.generation === version.generation ? joins : coversAll;

    const [first] = await Promise.all([this.source.readPage(), this.source.readBeside?.()]);
    let fresh = fromPage(first);
    // A long index run never lets the version rest. With nothing to keep, show this at once.
    if (!this.hasRows()) this.show(fresh);
    while (fresh.next !== null && !enough(fresh, this.list.peek() ?? fresh)) {
      fresh = append(fresh, await this.source.readPage(fresh.next));
    }

    const after = await this.source.readLive();
    if (!same(version, after.catalog_version)) return false;
    const ids = [...before.sessions, ...fresh.running].map((row) => row.id);
    this.settled = { version, ids: new Set(ids) };
    this.show(merge(fresh, this.list.peek() ?? fresh));
    return true;
  }

  private hasRows(): boolean {
    const list = this.list.peek();
    return list !== undefined && list.running.length + list.ended.length > 0;
  }
}
