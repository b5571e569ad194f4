import { expect, test } from "vitest";
import { flag } from "../text/runs";
import { changedWords } from "./changed-words";
import { linesOf } from "./diff-lines";

/** Gives each line with its changed words in brackets. */
function marked(text: string): string[] {
  const lines = linesOf({ lines: text });
  const words = changedWords(lines);
  return lines.map((line) =>
    flag([{ text: line.text }], words.get(line) ?? [], "changed")
      .map((run) => (run.changed ? `[${run.text}]` : run.text))
      .join(""),
  );
}

test("changed words are marked, also where a line was added between", () => {
  expect(marked("-return floor(café, 2);\n+// 😀 up\n+return round(café, 2);\n")).toEqual([
    "return [floor](café, 2);",
    "// 😀 up",
    "return [round](café, 2);",
  ]);
});

test("a rewritten line has no marks, and a change of indent has", () => {
  expect(marked("-one two\n+three four\n same\n-a()\n+  a()\n")).toEqual([
    "one two",
    "three four",
    "same",
    "a()",
    "[  ]a()",
  ]);
});

test("a carriage return is kept only where it is the change", () => {
  const texts = (lines: string) => linesOf({ lines }).map((line) => line.text);
  expect(texts("-a\r\n+b\r\n")).toEqual(["a", "b"]);
  expect(texts("-a\r\n+a\n")).toEqual(["a\r", "a"]);
});

test("each side is numbered by itself", () => {
  const lines = linesOf({ old: 4, new: 9, lines: " a\n-b\n-c\n+d\n e\n" });
  expect(lines.map((line) => line.number)).toEqual([9, 5, 6, 10, 11]);
});
