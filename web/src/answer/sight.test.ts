import { expect, test } from "vitest";
import { shownAfter, unseen } from "./sight";

/** A pane of 300 px, scrolled this far into a box. */
const view = (from: number, height: number) => ({ from, to: from + 300, height });

test.each([
  ["wholly in view", -50, undefined],
  ["cut off below", -200, 0],
  ["cut off above", 40, 0],
  ["scrolled away", 900, 0],
])("a box that fits, and was seen before, is %s", (_, from, missing) => {
  expect(unseen(200, view(from, 200))).toBe(missing);
});

test("a tall box is read a screenful at a time", () => {
  const stops: number[] = [];
  let shown = 0;
  for (let from: number | undefined = 0; from !== undefined; ) {
    const now = view(Math.min(from, 700), 1000);
    stops.push(now.from);
    shown = shownAfter(shown, now);
    from = unseen(shown, now);
  }
  expect(stops).toEqual([0, 260, 520, 700]);
});

test("a jump to the end does not count for the middle", () => {
  const end = view(700, 1000);
  expect(unseen(shownAfter(300, end), end)).toBe(260);
});

test("a tall box that was read must still have its end in view", () => {
  expect(unseen(1000, view(0, 1000))).toBe(700);
  expect(unseen(1000, view(990, 1000))).toBe(700);
});
