import { expect, test } from "vitest";
import { duration, project } from "./format";
import { clientLabel, clients, modelLabel } from "./names";
import { plain, prose, revealed, safeLink } from "./plain";

test.each([
  [-5, "0s"],
  [59.9, "59s"],
  [65, "1m 05s"],
  [3840, "1h 04m"],
  [183_600, "2d 3h"],
])("%d seconds read as %s", (seconds, words) => {
  expect(duration(seconds)).toBe(words);
});

test.each([
  ["/home/dev/shop/", "shop"],
  ["C:\\src\\shop", "shop"],
  ["/", "/"],
  [null, ""],
])("the project of %s is '%s'", (directory, name) => {
  expect(project(directory)).toBe(name);
});

test.each([
  ["gemini", "Gemini CLI"],
  ["codex-mcp-client", "Codex (MCP)"],
  ["qwen-cli-mcp-client-docs", "Qwen Code (MCP: docs)"],
  ["constructor", "constructor"],
  ["\x1b[1mmy-editor", "my-editor"],
  [null, "Unknown client"],
])("the client %j is called %s", (client, label) => {
  clients.value = [
    { name: "gemini", label: "Gemini CLI" },
    { name: "codex", label: "Codex", mcp_name: "codex-mcp-client" },
    { name: "qwen", label: "Qwen Code", mcp_name: "qwen-cli-mcp-client" },
  ];
  expect(clientLabel(client)).toBe(label);
});

test("a client has no label until the daemon has been asked", () => {
  clients.value = undefined;
  expect(clientLabel("gemini")).toBe("");
});

test("terminal escapes and control characters leave no debris", () => {
  expect(plain("\x1b[32m✓\x1b[0m\tok\x00\r\n\x1b]0;title\x07next")).toBe("✓\tok\nnext");
});

test("an excerpt loses its marks and keeps its words", () => {
  expect(prose("## Done **Changed:** `a_b.ts`, see [docs](https://x.y) ```sh 2 * 3 ```")).toBe(
    "Done Changed: a_b.ts, see docs 2 * 3",
  );
});

test("only web and mail addresses become links", () => {
  expect(safeLink("https://example.com/a")).toBe("https://example.com/a");
  expect(safeLink("mailto:a@example.com")).toBe("mailto:a@example.com");
  for (const href of ["javascript:x", " JaVa\nscript:x", "data:text/html,x", "/#pair=x", "//a.b"]) {
    expect(safeLink(href)).toBeUndefined();
  }
});

test("what is to be approved hides nothing", () => {
  expect(revealed("ls\t\u202Etxt\n\x1b[8mrm\r")).toBe("ls\t<U+202E>txt\n<U+001B>[8mrm<U+000D>");
  expect(revealed("a b\u00A0\u3164\u{E0041}é")).toBe("a b<U+00A0><U+3164><U+E0041>é");
});

test.each([
  ["claude-opus-5-5", "Claude Opus 5.5"],
  ["claude-sonnet-4-20250514", "Claude Sonnet 4"],
  ["anthropic/claude-3-5-haiku-20241022", "Claude 3.5 Haiku"],
  ["gpt-6.1-sol", "GPT-6.1 Sol"],
  ["gpt-4o-2024-08-06", "GPT-4o"],
  ["qwen3-coder-plus", "Qwen3 Coder Plus"],
  ["llama-3-8b", "Llama 3 8b"],
  ["o3-mini", "o3-mini"],
  ["llama3:8b", "llama3:8b"],
])("the model %s reads as %s", (id, words) => {
  expect(modelLabel(id)).toBe(words);
});
