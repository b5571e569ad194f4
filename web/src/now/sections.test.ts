import { expect, test } from "vitest";
import { liveRow } from "../api/fixtures";
import { sectionsOf, waits, withKept } from "./sections";

const rows = [
  liveRow("busy", { status: "working", since: 1, project: "api" }),
  liveRow("result", { status: "done", since: 2, project: "api" }),
  liveRow("short", { status: "blocked", since: 9, project: "docs" }),
  liveRow("long", { status: "blocked", since: 5, project: "shop" }),
];

const outline = (sections: ReturnType<typeof sectionsOf>) =>
  sections.map(({ name, rows }) => `${name}: ${rows.map(({ id }) => id).join(" ")}`);

test("sections go by status, with the longest wait first", () => {
  expect(outline(sectionsOf(rows))).toEqual([
    "Needs you: long short",
    "Finished: result",
    "Working: busy",
  ]);
});

test("projects go by their most urgent row", () => {
  expect(outline(sectionsOf(rows, (row) => row.project))).toEqual([
    "shop: long",
    "docs: short",
    "api: result busy",
  ]);
});

test("neither a snoozed row nor a result that was read waits", () => {
  expect(rows.map(waits)).toEqual([false, true, true, true]);
  expect(rows.map((row) => ({ ...row, snoozed_until: 99 })).some(waits)).toBe(false);
  expect(waits({ ...liveRow("a", { status: "done" }), seen: true })).toBe(false);
});

test("a result that was read stays as it was, until its session goes on", () => {
  const result = liveRow("a", { status: "done", since: 2, updated_at: 2 });
  const idle = liveRow("a", { status: "idle", since: 7, updated_at: 2 });
  expect(withKept([idle], [result])).toEqual([{ ...result, seen: true }]);
  for (const later of [
    { ...idle, status: "working" as const },
    { ...idle, updated_at: 8 },
  ]) {
    expect(withKept([later], [result])).toEqual([later]);
  }
});

test("a result that left the live view stays only if being seen made it leave", () => {
  const result = liveRow("a", { status: "done" });
  expect(withKept([], [result])).toEqual([]);
  expect(withKept([], [{ ...result, connected: false }])).toMatchObject([{ id: "a", seen: true }]);
});
