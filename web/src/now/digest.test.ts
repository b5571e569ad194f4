import { expect, test } from "vitest";
import { liveRow } from "../api/fixtures";
import { howItVanished, tally, waited } from "./digest";

test("the tally names only what happened", () => {
  const ending = { ...liveRow("a"), outcome: undefined, ts: 1, unseen: true };
  const nothing = {
    ...{ since: 0, now: 2, waited: { seconds: 0, waits: 0, unknown: 0 } },
    ...{ waiting: [], finished: [], failed: [], vanished: [] },
  };
  expect(tally(nothing)).toBe("");
  expect(tally({ ...nothing, waiting: [liveRow("b")], vanished: [ending, ending] })).toBe(
    "1 needs you, 2 vanished",
  );
});

test.each([
  [0, 0, 0, ""],
  [65, 2, 0, "Agents waited 1m 05s on you."],
  [65, 3, 1, "Agents waited 1m 05s on you, leaving out 1 wait of unknown length."],
  [0, 2, 2, "There were 2 waits of unknown length."],
])("%d seconds in %d waits, %d of them unknown", (seconds, waits, unknown, words) => {
  expect(waited({ seconds, waits, unknown })).toBe(words);
});

test("what reaches into a gap is told as a least length", () => {
  const ending = { ...liveRow("a"), outcome: undefined, ts: 1, unseen: true };
  expect(howItVanished({ ...ending, unwatched: true, was: "blocked", at_least: 44 })).toBe(
    "Gone when watching resumed; waited at least 44s",
  );
  expect(waited({ seconds: 45, waits: 2, unknown: 0, at_least: true })).toBe(
    "Agents waited at least 45s on you.",
  );
});
