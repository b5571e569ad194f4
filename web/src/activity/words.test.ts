import { expect, test } from "vitest";
import { entry } from "../api/fixtures";
import { whatCameBefore, whatHappened } from "./words";

test("the time in the status left is told only when it is known", () => {
  const left = (prev_ms?: number) =>
    whatCameBefore(entry(1, { from: "blocked", to: "working", prev_ms }));
  expect(left(3_012_000)).toBe("was blocked 50m 12s");
  expect(left(0)).toBe("was blocked under 1s");
  expect(left(undefined)).toBe("was blocked");
  expect(whatCameBefore(entry(1, { to: "idle" }))).toBe("first seen");
});

test.each([
  [{ to: "blocked", reason: "question" }, "Asks a question"],
  [{ to: "done", outcome: "completed" }, "Finished"],
  [{ to: "done", outcome: "error" }, "Failed"],
  [{ to: "done", outcome: "rate_limited" }, "Hit a rate limit"],
  [{ to: "idle", from: "working", outcome: "cancelled" }, "Cancelled"],
  [{ to: "idle", from: "done" }, "Seen"],
  [{ to: "gone" }, "Exited"],
  [{ to: "gone", outcome: "vanished" }, "Ended in mid-turn"],
] as const)("%o reads as %s", (change, words) => {
  expect(whatHappened(entry(1, change))).toBe(words);
});
