import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { lostAt } from "./clock";
import { followLive } from "./stream";

type Reader = { onEvents: (events: { event: string; data: string }[]) => void };

/** Every connection that was opened. None ends by itself unless the test ends it. */
const connections = vi.hoisted(() => [] as (Reader & { end: () => void })[]);

vi.hoisted(() => vi.stubGlobal("navigator", {}));
vi.mock("../api/client", () => ({ api: {} }));
vi.mock("../api/events", () => ({
  backoff: () => 250,
  readEvents: (_: string, to: Reader) =>
    new Promise<void>((end) => connections.push({ ...to, end })),
}));

const snapshot = () =>
  connections.at(-1)?.onEvents([{ event: "snapshot", data: '{"now":1,"sessions":[]}' }]);

let stop = () => {};

beforeEach(() => {
  vi.useFakeTimers();
  const listeners = { addEventListener() {}, removeEventListener() {} };
  vi.stubGlobal("document", { hidden: false, ...listeners });
  for (const [name, stub] of Object.entries(listeners)) vi.stubGlobal(name, stub);
  stop = followLive();
  snapshot();
});

afterEach(() => {
  stop();
  vi.useRealTimers();
});

test("heartbeats keep the daemon; silence loses it within 10 s, until it answers", async () => {
  for (let beat = 0; beat < 10; beat++) {
    await vi.advanceTimersByTimeAsync(6000);
    connections.at(-1)?.onEvents([]);
  }
  expect(lostAt.value).toBeNull();
  await vi.advanceTimersByTimeAsync(9000);
  expect(lostAt.value).not.toBeNull();

  const tries = connections.length;
  await vi.advanceTimersByTimeAsync(9000);
  expect(connections.length).toBe(tries + 1);
  snapshot();
  expect(lostAt.value).toBeNull();
});

test("a reconnection that hangs does not lengthen the wait", async () => {
  await vi.advanceTimersByTimeAsync(5000);
  connections.at(-1)?.end();
  await vi.advanceTimersByTimeAsync(4000);
  expect(lostAt.value).not.toBeNull();
});
