import { expect, test } from "vitest";
import { type Line, linesOf } from "../session/diff-lines";
import { anchorOf, type Comment, findLine, replyOf } from "./comment";

const diff = (lines: string, at?: number) => linesOf({ old: at, new: at, lines });

function commentOn(lines: Line[], index: number, text = "Why?"): Comment {
  return { id: text, path: "a.ts", text, ...anchorOf(lines[index] as Line, lines) };
}

test("a comment follows its line, and does not pass to another that looks like it", () => {
  const lines = diff("+if (a) {\n+  one();\n+}\n+if (b) {\n+  two();\n+}\n", 1);
  const [call, brace] = [commentOn(lines, 4), commentOn(lines, 5)];

  const moved = diff(
    "+// x\n+// y\n+// z\n+if (a) {\n+  one();\n+}\n+if (b) {\n+  two();\n+}\n",
    1,
  );
  expect([findLine(call, moved)?.number, findLine(brace, moved)?.number]).toEqual([8, 9]);

  const gone = diff("+if (a) {\n+  one();\n+}\n-  two();\n", 1);
  expect([findLine(call, gone), findLine(brace, gone)]).toEqual([undefined, undefined]);
});

test("equal lines without numbers are told apart", () => {
  const lines = diff("+a\n+b\n+a\n+b\n");
  expect(findLine(commentOn(lines, 3), lines)).toBe(lines[3]);
});

test("the reply quotes file, line and text, in order, with nothing hidden in it", () => {
  const lines = diff(`-  old();\n+  esc("\x1b[2J");\n+${"x".repeat(300)}\n`, 7);
  const comments = [commentOn(lines, 2, "Long"), commentOn(lines, 1, "Odd"), commentOn(lines, 0)];
  expect(replyOf(comments).split("\n\n").slice(1)).toEqual([
    "a.ts:7 (removed line)\n> old();",
    "Why?",
    'a.ts:7\n> esc("<U+001B>[2J");',
    "Odd",
    `a.ts:8\n> ${"x".repeat(200)}…`,
    "Long",
  ]);
});
