import { expect, test } from "vitest";
import { entry, liveRow } from "../api/fixtures";
import type { Entry, Gap, Live } from "../api/types";
import { buildLanes, timeAwake } from "./lanes";

/** Draws one session at time 100 from its entries, oldest first. */
function draw(entries: Entry[], live?: Partial<Live>): string[] {
  const [lane] = buildLanes(entries.toReversed(), live ? [liveRow("a", live)] : [], 100);
  return lane?.spans.map((span) => `${span.status} ${span.start}..${span.end}`) ?? [];
}

test("entries and the live row make one unbroken line", () => {
  const entries = [
    entry(10, { to: "working" }),
    entry(40, { from: "working", to: "blocked", prev_ms: 30_000 }),
  ];
  expect(draw(entries, { status: "blocked", since: 40 })).toEqual([
    "working 10..40",
    "blocked 40..100",
  ]);
});

test("the hole that a restart leaves is unknown", () => {
  const entries = [
    entry(10, { to: "working" }),
    entry(60, { from: "idle", to: "gone", prev_ms: 5000 }),
  ];
  expect(draw(entries)).toEqual(["unknown 10..55", "idle 55..60"]);
});

test("a span of unknown length is not drawn as known", () => {
  const entries = [entry(10, { to: "working" }), entry(60, { from: "working", to: "idle" })];
  expect(draw(entries, { status: "idle" })).toEqual(["unknown 10..60", "unknown 60..100"]);
});

test("a session that vanished unrecorded is unknown until now", () => {
  expect(draw([entry(10, { to: "blocked" })])).toEqual(["unknown 10..100"]);
});

test("nothing is drawn between an exit and a resume", () => {
  const entries = [
    entry(20, { from: "idle", to: "gone", prev_ms: 10_000 }),
    entry(80, { to: "idle" }),
  ];
  expect(draw(entries, { status: "idle", since: 80 })).toEqual(["idle 10..20", "idle 80..100"]);
});

test("an unseen result does not draw on after its process has gone", () => {
  const entries = [entry(20, { from: "done", to: "gone", prev_ms: 10_000 })];
  expect(draw(entries, { status: "done", since: 10, connected: false })).toEqual(["done 10..20"]);
});

test("a live session with no entry has a lane", () => {
  expect(draw([], { status: "working", since: 70 })).toEqual(["working 70..100"]);
  expect(draw([], { status: "working" })).toEqual(["unknown -Infinity..100"]);
});

test("spans never overlap or run backwards", () => {
  const entries = [
    entry(50, { to: "working" }),
    entry(60, { from: "working", to: "idle", prev_ms: 30_000 }),
  ];
  expect(draw(entries, { status: "idle", since: 120 })).toEqual([
    "working 50..60",
    "unknown 60..100",
  ]);
});

test("a failed turn is drawn apart from a finished one, and marked", () => {
  const entries = [
    entry(20, { from: "working", to: "done", outcome: "error", prev_ms: 10_000 }),
    entry(30, { from: "done", to: "working", prev_ms: 10_000 }),
    entry(40, { from: "working", to: "done", outcome: "rate_limited", prev_ms: 10_000 }),
  ];
  expect(draw(entries, { status: "done", outcome: "rate_limited", since: 40 })).toEqual([
    "working 10..20",
    "failed 20..30",
    "working 30..40",
    "failed 40..100",
  ]);
  expect(buildLanes(entries, [], 100)[0]?.failures).toEqual([
    { at: 20, name: "Failed" },
    { at: 40, name: "Hit a rate limit" },
  ]);
});

test("the watched parts of spans that reach into a gap are drawn", () => {
  const about = { ...entry(0, { to: "idle" }), status: "blocked" } as const;
  const entries = [entry(10, { to: "blocked" }), entry(70, { from: "blocked", to: "working" })];
  const partials = [
    { ...about, began: 10, ended: 54, cut: true },
    { ...about, began: 60, ended: 70, cut: false },
    { ...about, status: "working", began: 70, ended: 80, cut: true, gone_at: 90 } as const,
  ];
  const [lane] = buildLanes(entries.toReversed(), [], 100, partials);
  expect(lane?.spans).toEqual([
    { status: "blocked", start: 10, end: 54, partial: true },
    { status: "unknown", start: 54, end: 60 },
    { status: "blocked", start: 60, end: 70, partial: true },
    { status: "working", start: 70, end: 80, partial: true },
    { status: "unknown", start: 80, end: 90 },
  ]);
  expect(lane?.exited).toBe(true);
});

test("a sleep is no part of a wait's length, and another gap is", () => {
  const gap = (cause: Gap["cause"], began: number, ended: number) =>
    ({ cause, began, ended }) as Gap;
  const gaps = [gap("asleep", 0, 30), gap("stopped", 40, 50), gap("asleep", 60, 90)];
  expect(timeAwake({ status: "blocked", start: 10, end: 100 }, 20, gaps)).toBe(40);
});
