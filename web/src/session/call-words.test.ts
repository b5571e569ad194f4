import { expect, test } from "vitest";
import { message } from "../api/fixtures";
import type { Message } from "../api/types";
import { label, nameOf, otherFields, runWords, shortPaths } from "./call-words";
import { toGroups } from "./runs";
import type { Step } from "./steps";
import { todoLists } from "./todos";

type Action = NonNullable<Message["action"]>;

const call = (action: Action, result: Partial<Message> | null = {}): Step => ({
  message: { ...message(1, "call"), action },
  results: result ? [{ ...message(2, "result"), ...result }] : [],
});
const said = (kind: Message["kind"]): Step => ({ message: message(3, kind), results: [] });
const read = (path: string) => call({ kind: "read", paths: [path] });
const failed = call({ kind: "edit", paths: ["/shop/b.ts"] }, { is_error: true });

test("only paths under the root are shortened", () => {
  expect(shortPaths("cd /a (1)/b && cat '/a (1)/b/c'", "/a (1)/b")).toBe("cat 'c'");
  const others = "/src/shop2/a /old/src/shop/a /src/shop//etc /src/shop/ /src/shop";
  expect(shortPaths(others, "/src/shop")).toBe(others);
  expect(shortPaths("/etc/a", "/")).toBe("/etc/a");
  expect(shortPaths("C:\\shop\\a", "C:\\shop")).toBe("a");
});

test("names and fields are put into words", () => {
  expect(["ToolSearch", "mcp__git__create_issue"].map(label)).toEqual([
    "Tool search",
    "Create issue (git)",
  ]);
  const input = '{"replace_all":false,"timeout":9000,"workdir":"/src/shop/a","is_background":true}';
  const fields = (kind: Action["kind"]) =>
    otherFields({ ...message(1, "call"), input, action: { kind } }, "/src/shop").join(" ");
  expect(fields("command")).toBe("Timeout,9 s Workdir,a Is background,yes");
  expect(fields("other")).toBe("Replace all,no Timeout,9000 Workdir,a Is background,yes");
});

test("a run says only what succeeded", () => {
  const steps = [read("/a/x.ts"), read("/a/x.ts"), call({ kind: "command", summary: "npm test" })];
  expect(runWords([...steps, failed], "")).toBe("Ran npm test, read x.ts");
  expect(runWords([...steps, ...steps, read("/b/x.ts")], "")).toBe("Ran 2 commands, read 2 files");
  expect([failed, call({ kind: "edit" }), call({ kind: "edit" }, null)].map(nameOf)).toEqual([
    "Edit",
    "Edited",
    "Edit",
  ]);
});

test("three calls fold, with the thinking between them, and a reply or a plan ends the run", () => {
  const a = read("a");
  const groups = toGroups([
    a,
    a,
    said("reply"),
    a,
    said("thinking"),
    a,
    failed,
    call({ kind: "plan" }),
  ]);
  expect(groups.map(({ steps, folds }) => folds && steps.length)).toEqual([
    false,
    false,
    false,
    4,
    false,
  ]);
});

test("a list that is changed an item at a time is known only from its first item", () => {
  const add = (id: string) =>
    call({ kind: "todo", todo: { text: `T${id}` } }, { action: { kind: "todo", todo: { id } } });
  const finish = call({ kind: "todo", todo: { id: "2", status: "completed" } });
  expect([...todoLists([add("1"), add("2"), finish]).values()]).toEqual([
    null,
    null,
    [
      { id: "1", text: "T1" },
      { id: "2", text: "T2", status: "completed" },
    ],
  ]);
  expect(todoLists([add("2"), finish]).size).toBe(0);
});
