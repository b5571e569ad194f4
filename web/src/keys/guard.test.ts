import { expect, test } from "vitest";
import type { Command } from "./commands";
import { KeyGuard } from "./guard";

const offer = (since: number, rest: Partial<Command> = { target: "ask" }) => ({
  since,
  command: { name: "Allow", run: () => {}, ...rest },
});

test("a key counts once its target has been there for a moment", () => {
  expect(new KeyGuard().admit(offer(1000), 1699)).toBe(false);
  expect(new KeyGuard().admit(offer(1000), 1700)).toBe(true);
  // It was pressed before the ask came, and the page was too busy to hear it.
  expect(new KeyGuard().admit(offer(5000), 4000)).toBe(false);
});

test("of a run of presses only the first counts, however long the run", () => {
  const guard = new KeyGuard();
  const presses = [1000, 1100, 1500, 2000, 2600, 3200, 4000];
  expect(presses.filter((at) => guard.admit(offer(0), at))).toEqual([1000, 4000]);
});

test("a key that changes nothing is never held back, and holds nothing back", () => {
  const guard = new KeyGuard();
  expect(guard.admit(offer(1000, {}), 1000)).toBe(true);
  expect(guard.admit(offer(0), 1001)).toBe(true);
});

test("picks follow each other at once, but not an ask that has just come", () => {
  const guard = new KeyGuard();
  const pick = offer(1000, { target: "ask", quick: true });
  expect([1100, 1700, 1750].map((at) => guard.admit(pick, at))).toEqual([false, true, true]);
});

test("what came while the user looked elsewhere has not been seen", () => {
  const guard = new KeyGuard();
  guard.disturb(9000);
  expect(guard.admit(offer(0), 9100)).toBe(false);
  expect(guard.admit(offer(0), 9800)).toBe(true);
});

test("typing lasts until a pause, or until the field is left", () => {
  const guard = new KeyGuard();
  guard.type(1000);
  expect([2500, 3000].map((at) => guard.stillTyping(at))).toEqual([true, false]);
  guard.endTyping();
  expect(guard.stillTyping(1001)).toBe(false);
});

test("a reason that is typed after a refused key runs no command, but the key can be pressed again", () => {
  const guard = new KeyGuard();
  const deny = offer(1000, { target: "ask", opensField: true });
  expect(guard.admit(deny, 1100)).toBe(false);
  expect(guard.stillTyping(1300, offer(0, {}))).toBe(true);
  expect(guard.stillTyping(2000, deny)).toBe(false);
  expect(guard.admit(deny, 2000)).toBe(true);
});
