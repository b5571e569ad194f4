import { expect, test } from "vitest";
import { message } from "../api/fixtures";
import type { Message } from "../api/types";
import { merge, mergeWithLinked } from "./merge";
import type { Turn } from "./turns";

const stored = (at: number, kind: Message["kind"], text: string, callId?: string): Message => ({
  ...message(at, kind, callId),
  at,
  text,
});

const lines = (messages: Message[]) => messages.map(({ kind, text }) => `${kind}: ${text}`);

function turn(start: number, end: number | undefined, ...messages: Message[]): Turn {
  const renumbered = messages.map((m) => ({ ...m, id: -m.id }));
  return { id: String(start), start, end, base: 0, messages: renumbered };
}

const turns = [
  turn(10, 30, stored(10, "prompt", "Go"), stored(20, "reply", "Done.")),
  turn(40, undefined, stored(40, "prompt", "Go"), stored(50, "reply", "Aga")),
];

test("the same is shown however much of the streamed turns has been stored", () => {
  const earlier = [stored(1, "prompt", "Go"), stored(2, "reply", "Before.")];
  const copies = [
    stored(9.99, "prompt", "Go"),
    stored(20, "reply", "Done."),
    stored(31, "notice", "Written after the end"),
    stored(41, "prompt", "Go, as the agent rewrote it"),
    stored(55, "reply", "Again."),
  ];
  for (let n = 0; n <= copies.length; n++) {
    expect(lines(merge([...earlier, ...copies.slice(0, n)], turns))).toEqual([
      "prompt: Go",
      "reply: Before.",
      "prompt: Go",
      "reply: Done.",
      "prompt: Go",
      "reply: Aga",
    ]);
  }
});

test("a copy whose prompt is not loaded is still not doubled", () => {
  expect(merge([stored(20, "reply", "Done.")], turns)).toMatchObject(
    turns.flatMap((turn) => turn.messages),
  );
});

test("a turn that was not streamed keeps its place between those that were", () => {
  const all = [
    stored(11, "prompt", "Go"),
    stored(33, "prompt", "In a terminal"),
    stored(34, "reply", "Aside."),
  ];
  expect(merge(all, turns).map(({ text }) => text)).toEqual([
    "Go",
    "Done.",
    "In a terminal",
    "Aside.",
    "Go",
    "Aga",
  ]);
});

test("output that the agent did not stream comes from its transcript", () => {
  const call = [stored(11, "call", "ls", "c"), stored(12, "result", "", "c")];
  const streamed = turn(10, undefined, stored(10, "prompt", "List"), ...call);
  expect(lines(merge([stored(20, "result", "a.txt", "c")], [streamed]))).toEqual([
    "prompt: List",
    "call: ls",
    "result: a.txt",
  ]);
});

test("a stored message can be linked to, whether or not its turn streamed it", () => {
  const copies = [stored(20, "reply", "Done."), stored(21, "thinking", "Never streamed")];
  expect(mergeWithLinked(20, copies, turns)).toContainEqual(
    expect.objectContaining({ id: -20, storedId: 20 }),
  );
  expect(mergeWithLinked(21, copies, turns).slice(0, 2)).toEqual(copies);
});
