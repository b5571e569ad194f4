import { expect, test } from "vitest";
import { asDrawn, narrowed } from "./fit";

test("a wide dialog loses only its frame and padding", () => {
  const wide = [`╭${"─".repeat(98)}╮`, `${"│ ● 1. Allow  once".padEnd(99)}│`, "", "", "", "x"];
  expect(narrowed(wide.join("\n"))).toBe(`╭${"─".repeat(24)}╮\n│ ● 1. Allow  once\n\nx`);
});

test("a mark that would reverse a command is spelt out", () => {
  expect(asDrawn("ls \u202Efr- mr")).toBe("ls <U+202E>fr- mr");
});
