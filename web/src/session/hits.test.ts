import { expect, test, vi } from "vitest";
import { mark } from "../text/runs";
import { patternOf, wordsOf } from "./hits";

// The real one reads the browser's storage as it loads.
vi.mock("../api/client", () => ({}));

/** Takes a snippet whose every second part is a match. */
const pattern = (...parts: string[]) =>
  patternOf(wordsOf(parts.map((text, i) => ({ text, match: i % 2 === 1 }))));

test("a word is marked where it is a word, and unspaced text anywhere", () => {
  expect("Cart carts my_cart".match(pattern("the ", "cart", "."))).toEqual(["Cart", "cart"]);
  expect("修复登录问题".match(pattern("请", "登录", "吧"))).toEqual(["登录"]);
  expect("a.b(\n c axb( c".match(pattern("", "a.b( c"))).toEqual(["a.b(\n c"]);
});

test("a mark runs across highlighted code", () => {
  const runs = mark([{ text: "x a", style: "s" }, { text: ".b y" }], pattern("", "a.b"));
  expect(runs.map(({ text, marked }) => (marked ? `<${text}>` : text))).toEqual([
    "x ",
    "<a>",
    "<.b>",
    " y",
  ]);
});
