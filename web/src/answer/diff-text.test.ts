import { expect, test } from "vitest";
import { diffLines } from "./diff-text";

const shown = (diff: string, paths?: string[]) =>
  diffLines(diff, paths).map(({ kind = "text", text }) => `${kind}: ${text.trim()}`);

test("a diff's headers are put into words", () => {
  const diff = "--- a.ts\n+++ a.ts\n@@ -3,1 +4,1 @@ f()\n-x\n@@\n+y\n@@ the whole file @@\n z";
  expect(shown(diff, ["/src/a.ts"])).toEqual([
    "heading: a.ts",
    "heading: Line 4 f()",
    "removed: -x",
    "heading: …",
    "added: +y",
    "heading: the whole file",
    "text: z",
  ]);
});

test("text that only looks like a header stays as it is", () => {
  expect(shown("--- b\n+++ b\n @@ c @@", ["/src/a.ts"])).toEqual([
    "removed: --- b",
    "added: +++ b",
    "text: @@ c @@",
  ]);
  expect(shown("@@ -3,1 +4,1 @@")).toEqual(["text: @@ -3,1 +4,1 @@"]);
});
