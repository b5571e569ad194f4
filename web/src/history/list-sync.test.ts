import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { liveRow, session } from "../api/fixtures";
import type { Live, Session, SessionPage } from "../api/types";
import { reached } from "./list";
import { COOLDOWN_MS, ListSync, RETRY_MS, type Source } from "./list-sync";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const settle = (ms = 0) => vi.advanceTimersByTimeAsync(ms);

/** A catalog that pages by three, and whose cursors skip what ran when their pass began. */
class Daemon implements Source {
  version = { generation: "first", revision: 0 };
  stored: Session[] = [];
  live: Live[] = [];
  requests: string[] = [];
  /** Runs after each answer is worked out and before it is delivered. */
  onRequest: (kind: string) => void | Promise<void> = () => {};
  archived = false;

  get view() {
    return { catalog_version: this.version, sessions: this.live };
  }

  get pageReads() {
    return this.requests.filter((kind) => kind === "page").length;
  }

  bump() {
    this.version = { ...this.version, revision: this.version.revision + 1 };
  }

  /** Stores ended sessions, each named after its time. */
  add(...times: number[]) {
    this.stored.push(...times.map((time) => session(`s${time}`, time)));
    this.bump();
  }

  start(id: string, time: number) {
    this.stored = [...this.stored.filter((row) => row.id !== id), session(id, time)];
    this.live = [...this.live, liveRow(id)];
    this.bump();
  }

  endTurn(id: string, updated_at: number) {
    this.live = this.live.map((row) => (row.id === id ? { ...row, updated_at, calls: 7 } : row));
  }

  exit(id: string) {
    this.live = this.live.filter((row) => row.id !== id);
    this.bump();
  }

  readLive() {
    return this.answer("live", this.view);
  }

  readPage(before?: string): Promise<SessionPage> {
    const runs = this.live.map((row) => row.id);
    const cursor: { below: number; skip: string[] } = before
      ? JSON.parse(before)
      : { below: 1e9, skip: runs };
    const all = this.stored.toSorted((a, b) => b.last_seen - a.last_seen);
    const ended = all.filter((row) => !runs.includes(row.id));
    const rest = ended.filter((r) => r.last_seen < cursor.below && !cursor.skip.includes(r.id));
    return this.answer("page", {
      running: before ? [] : all.filter((row) => runs.includes(row.id)),
      sessions: rest.slice(0, 3),
      next: rest.length > 3 ? JSON.stringify({ ...cursor, below: rest[2]?.last_seen }) : null,
      total: ended.length,
      clients: [],
      pinned: [],
      edits: 0,
    });
  }

  private async answer<T>(kind: string, value: T): Promise<T> {
    this.requests.push(kind);
    await this.onRequest(kind);
    return value;
  }
}

/** Loads a list of so many pages, and lets the cooldown pass. */
async function open(prepare: (daemon: Daemon) => void, pages = 1) {
  const daemon = new Daemon();
  prepare(daemon);
  const sync = new ListSync(daemon);
  const publish = (ms = 0) => {
    sync.observe(daemon.view);
    return settle(ms);
  };
  await publish(COOLDOWN_MS);
  for (let page = 1; page < pages; page++) await sync.loadMore();
  daemon.requests = [];
  const list = () => sync.list.value ?? expect.unreachable("no list is shown");
  const ids = (rows: Session[]) => rows.map((row) => row.id).join(" ");
  return {
    daemon,
    sync,
    publish,
    list,
    running: () => ids(list().running),
    ended: () => ids(reached(list())),
  };
}

const slowPages = (kind: string) =>
  kind === "page" ? new Promise<void>((resolve) => setTimeout(resolve, 100)) : undefined;

describe("accepting a list", () => {
  test("nothing is read while the version stays the same", async () => {
    const { daemon, publish } = await open((d) => d.add(10));
    await publish(RETRY_MS);
    expect(daemon.requests).toEqual([]);
  });

  test("the list is read after one live read has answered and before another", async () => {
    const { daemon, publish, ended } = await open((d) => d.add(10));
    daemon.onRequest = () => new Promise((resolve) => setTimeout(resolve, 100));
    daemon.add(20);
    await publish(99);
    expect(daemon.requests).toEqual(["live"]);
    await settle(100);
    expect(daemon.requests).toEqual(["live", "page"]);
    await settle(100);
    expect([daemon.requests, ended()]).toEqual([["live", "page", "live"], "s10"]);
    await settle(1);
    expect(ended()).toBe("s20 s10");
  });

  test("if the version moved meanwhile, what is shown stays until a later try", async () => {
    const { daemon, publish, ended } = await open((d) => d.add(10));
    daemon.add(20);
    daemon.onRequest = (kind) => void (kind === "page" && daemon.bump());
    await publish();
    expect(ended()).toBe("s10");
    daemon.onRequest = () => {};
    await settle(COOLDOWN_MS);
    expect(ended()).toBe("s20 s10");
  });

  test.each([1, 2, 3])("if request %i fails, what is shown stays until a later try", async (n) => {
    const { daemon, sync, publish, ended } = await open((d) => d.add(10));
    daemon.add(20);
    daemon.onRequest = () => {
      if (daemon.requests.length === n) throw new Error("down");
    };
    await publish();
    expect([ended(), sync.error.value]).toEqual(["s10", new Error("down")]);
    await settle(RETRY_MS);
    expect([ended(), sync.error.value]).toEqual(["s20 s10", undefined]);
  });

  test("the first list is shown at once while an index run moves the version", async () => {
    const { daemon, ended } = await open((d) => {
      d.onRequest = () => d.bump();
    });
    daemon.add(10);
    await settle(COOLDOWN_MS);
    expect(ended()).toBe("s10");
  });

  test("versions are compared only for equality", async () => {
    const { daemon, publish, ended } = await open((d) => d.add(10));
    const { revision } = daemon.version;
    daemon.add(20);
    daemon.version = { generation: "second", revision };
    await publish();
    expect(ended()).toBe("s20 s10");
  });
});

describe("pacing", () => {
  test("one reload is in flight, and one trails it after the cooldown", async () => {
    const { daemon, publish } = await open((d) => d.add(10));
    daemon.onRequest = slowPages;
    for (let time = 20; time < 30; time++) {
      daemon.add(time);
      await publish(1);
    }
    await settle(COOLDOWN_MS);
    expect(daemon.pageReads).toBe(1);
    await settle(100);
    expect(daemon.pageReads).toBe(2);
  });

  test("no reload trails one that already read the newest version", async () => {
    const { daemon, publish } = await open((d) => d.add(10));
    daemon.onRequest = slowPages;
    daemon.add(20);
    await publish(1);
    await publish(RETRY_MS);
    expect(daemon.pageReads).toBe(1);
  });

  test("a user's edit skips the cooldown but not the single flight", async () => {
    const { daemon, sync, publish } = await open((d) => d.add(10));
    daemon.onRequest = slowPages;
    daemon.add(20);
    await publish(1);
    sync.refresh();
    sync.refresh();
    await settle(50);
    expect(daemon.pageReads).toBe(1);
    await settle(60);
    expect(daemon.pageReads).toBe(2);
    await settle(RETRY_MS);
    expect(daemon.pageReads).toBe(2);
  });

  test("a paused list reads nothing, then catches up", async () => {
    const { daemon, sync, publish, ended } = await open((d) => d.add(10));
    sync.setPaused(true);
    daemon.add(20);
    await publish(RETRY_MS);
    expect(daemon.requests).toEqual([]);
    sync.setPaused(false);
    await settle();
    expect(ended()).toBe("s20 s10");
  });
});

describe("live rows", () => {
  const twoRunning = (daemon: Daemon) => {
    daemon.start("a", 10);
    daemon.start("b", 20);
  };

  test("a finished turn patches and reorders a row with no request", async () => {
    const { daemon, publish, running, list } = await open(twoRunning);
    expect(running()).toBe("b a");
    daemon.endTurn("a", 30);
    await publish(RETRY_MS);
    expect(list().running[0]).toMatchObject({ id: "a", last_seen: 30, calls: 7 });
    expect(daemon.requests).toEqual([]);
  });

  test("reads begun before a turn's end do not settle it", async () => {
    const { daemon, sync, publish, running } = await open(twoRunning);
    daemon.onRequest = () => {
      if (daemon.requests.length < 3) return;
      daemon.endTurn("a", 30);
      sync.observe(daemon.view);
    };
    daemon.bump();
    await publish();
    expect([daemon.requests, running()]).toEqual([["live", "page", "live"], "a b"]);
  });

  test("an archived list is never patched", async () => {
    const { daemon, publish, running } = await open((d) => {
      twoRunning(d);
      d.archived = true;
    });
    daemon.endTurn("a", 30);
    await publish();
    expect(running()).toBe("b a");
  });

  test("absence clears a row's live fields, and neither deletes it nor moves it back", async () => {
    const { daemon, publish, list } = await open(twoRunning);
    daemon.endTurn("a", 30);
    await publish();
    expect(list().running[0]?.live?.id).toBe("a");
    daemon.live = [];
    await publish();
    expect(list().running).toMatchObject([
      { id: "a", last_seen: 30, live: undefined },
      { id: "b", live: undefined },
    ]);
  });

  test("an unknown id causes one reload, and stays out of a list that filters it out", async () => {
    const { daemon, publish, running } = await open(twoRunning);
    daemon.live = [...daemon.live, liveRow("filtered-out")];
    await publish(RETRY_MS);
    await publish(RETRY_MS);
    expect([daemon.pageReads, running()]).toEqual([1, "b a"]);
  });
});

describe("joining pages", () => {
  const nine = (daemon: Daemon) => daemon.add(10, 20, 30, 40, 50, 60, 70, 80, 90);

  test("a fresh first page keeps the older rows and the deepest cursor", async () => {
    const { daemon, sync, publish, ended } = await open(nine, 2);
    daemon.add(100);
    await publish();
    expect([daemon.pageReads, ended()]).toEqual([1, "s100 s90 s80 s70 s60 s50 s40"]);
    await sync.loadMore();
    expect(ended()).toBe("s100 s90 s80 s70 s60 s50 s40 s30 s20 s10");
  });

  test("a fresh first page replaces the rows down to its last one", async () => {
    const { daemon, publish, ended } = await open(nine, 2);
    daemon.stored = daemon.stored.filter((row) => row.id !== "s80");
    daemon.bump();
    await publish();
    expect(ended()).toBe("s90 s70 s60 s50 s40");
  });

  test("pages are fetched until they reach the loaded rows", async () => {
    const { daemon, publish, ended } = await open(nine, 2);
    daemon.add(91, 92, 93, 94, 95, 96, 97);
    await publish();
    expect(ended()).toBe("s97 s96 s95 s94 s93 s92 s91 s90 s80 s70 s60 s50 s40");
    expect(daemon.pageReads).toBe(3);
  });

  test("a session imported among the loaded pages is found", async () => {
    const { daemon, publish, ended } = await open(nine, 2);
    daemon.add(55);
    await publish();
    expect(ended()).toMatch(/^s90 s80 s70 s60 s55 s50 s40/);
  });

  test("a list that had ended goes on when older sessions are imported", async () => {
    const { daemon, publish, ended } = await open((d) => d.add(60, 70, 80, 90), 2);
    daemon.add(50);
    await publish();
    expect(ended()).toBe("s90 s80 s70 s60 s50");
  });

  test("a long-idle session that ends moves to its place among the loaded pages", async () => {
    const { daemon, publish, running, ended } = await open((d) => {
      nine(d);
      d.start("idle", 45);
    }, 2);
    daemon.exit("idle");
    await publish();
    expect([running(), ended()]).toEqual(["", "s90 s80 s70 s60 s50 idle s40"]);
  });

  test("one whose place is not loaded yet appears when the pages get there", async () => {
    const { daemon, sync, publish, ended } = await open((d) => {
      nine(d);
      d.start("idle", 15);
    }, 2);
    daemon.exit("idle");
    await publish();
    expect(ended()).toBe("s90 s80 s70 s60 s50 s40");
    await sync.loadMore();
    expect(ended()).toBe("s90 s80 s70 s60 s50 s40 s30 s20 idle s10");
  });

  test("a resumed session is listed once", async () => {
    const { daemon, publish, running, ended } = await open(nine, 2);
    daemon.start("s50", 100);
    await publish();
    expect([running(), ended()]).toEqual(["s50", "s90 s80 s70 s60 s40"]);
  });
});
