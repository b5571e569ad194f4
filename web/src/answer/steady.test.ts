import { expect, test } from "vitest";
import { shifted } from "./steady";

const before = { top: 300, bottom: 400, scroll: 500, range: 2000 };

test.each([
  ["nothing happened", {}, false],
  ["the viewer scrolled", { top: 200, bottom: 300, scroll: 600 }, false],
  ["a row came below", { range: 2100 }, false],
  ["a row came above, and the browser kept the place", { scroll: 600, range: 2100 }, false],
  ["a row above left", { top: 200, bottom: 300, range: 1900 }, true],
  ["two rows changed places", { top: 200, bottom: 300 }, true],
  ["it grew", { bottom: 450, range: 2050 }, true],
  ["the page shrank under it", { top: 400, bottom: 500, scroll: 400, range: 1900 }, true],
])("%s", (_, change, moved) => {
  expect(shifted(before, { ...before, ...change })).toBe(moved);
});

test("the lowest control may move down, but not up", () => {
  expect(shifted(before, { ...before, top: 400, bottom: 500 }, true)).toBe(false);
  expect(shifted(before, { ...before, top: 200, bottom: 300 }, true)).toBe(true);
});
