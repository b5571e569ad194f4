import { expect, test } from "vitest";
import { message } from "../api/fixtures";
import { applyChange } from "./turns";

const reply = (id: number, text: string) => ({ ...message(id, "reply"), text });
const first = applyChange([], {
  running: "b",
  turns: [
    { id: "a", start: 1, end: 2, messages: [reply(1, "Old")] },
    { id: "b", start: 3, messages: [reply(1, "One"), reply(2, "Tw")] },
  ],
});

test("a message replaces the one in its place, and text is appended to the last", () => {
  const turn = { id: "b", start: 3, messages: [reply(1, "1")], appended: "o" };
  const all = applyChange(first, { running: "b", turns: [turn] }).flatMap((t) => t.messages);
  expect(all.map(({ text }) => text)).toEqual(["Old", "1", "Two"]);
  expect(new Set(all.map(({ id }) => id).filter((id) => id < 0)).size).toBe(3);
});

test("a turn whose end was missed is given up", () => {
  expect(applyChange(first, { turns: [] }).map(({ id }) => id)).toEqual(["a"]);
});
