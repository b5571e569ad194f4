import type { Message } from "../api/types";
import { plural } from "../text/format";
import { inputFields, type Step } from "./steps";

export const hasFailed = ({ results }: Step) => results.some((result) => result.is_error);

export const hasSucceeded = (step: Step) => step.results.length > 0 && !hasFailed(step);

/** The edits of a call: as they were made if its result says, or else as it asked for them. */
export const editsOf = ({ message, results }: Step) =>
  results.find((result) => result.action?.edits)?.action?.edits ?? message.action?.edits ?? [];

/** Shortens the paths in text that lie under root, as the daemon does in a live row. */
export function shortPaths(text: string, root: string): string {
  const top = root.replace(/[\\/]+$/, "");
  if (!/[\\/]/.test(top)) return text;
  const literal = top.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const under = new RegExp(`(?<=^|[\\s"'\`(=])${literal}[\\\\/](?=[^\\\\/~\\s"'\`)])`, "g");
  return text.replace(new RegExp(`^cd ${literal} && `), "").replace(under, "");
}

/** Turns the name of a tool or a field into words: "mcp__git__create_issue" into "Create issue (git)". */
export function label(name: string): string {
  if (!/^[a-z][\w-]*$/i.test(name)) return name;
  const [, server, tool] = name.match(/^mcp__(.+?)__(.+)$/) ?? [];
  if (tool) return `${label(tool)} (${server})`;
  const words = name.split(/_+|(?<=[a-z])(?=[A-Z][a-z])/);
  const joined = words.length > 1 ? words.join(" ").trim().toLowerCase() : name;
  return joined.charAt(0).toUpperCase() + joined.slice(1);
}

/** For each kind of call, the verb before and after it has succeeded. */
const VERBS: Record<string, [string, string]> = {
  command: ["Run", "Ran"],
  edit: ["Edit", "Edited"],
  read: ["Read", "Read"],
  search: ["Search", "Searched"],
  fetch: ["Fetch", "Fetched"],
  question: ["Question", "Asked"],
  plan: ["Plan", "Plan"],
  subagent: ["Subagent", "Subagent"],
  todo: ["To-do list", "To-do list"],
};

export function nameOf(step: Step): string {
  const { action, tool, kind } = step.message;
  if (kind !== "call") return "Result";
  return VERBS[action?.kind ?? ""]?.[hasSucceeded(step) ? 1 : 0] ?? label(tool ?? "Tool");
}

/** The fields of a call's input that its action does not stand for, without those that are off. */
export function otherFields({ input, text, action }: Message, root: string): [string, string][] {
  const known = action !== undefined && action.kind !== "other";
  return inputFields(input || text).flatMap(([name, value]): [string, string][] => {
    if (action?.fields?.includes(name) || (known && value === "false")) return [];
    if (known && /^timeout$|_ms$/.test(name) && Number(value) >= 1000) {
      return [[label(name.replace(/_ms$/, "")), `${Number(value) / 1000} s`]];
    }
    const isPath = /path$|dir$|^directory$|^cwd$/i.test(name);
    const worded = value === "true" ? "yes" : value === "false" ? "no" : value;
    return [[label(name), isPath ? shortPaths(value, root) : worded]];
  });
}

/** Says what the calls of a run did that succeeded: "Edited cart.ts, ran 3 commands, read 2 files". */
export function runWords(steps: Step[], root: string): string {
  const calls = steps.filter((step) => step.message.kind === "call" && hasSucceeded(step));
  const of = (kind: string) =>
    calls.flatMap(({ message: { action } }) => (action?.kind === kind ? action : []));
  const files = (kind: string) => {
    const paths = [...new Set(of(kind).flatMap((action) => action.paths ?? [undefined]))];
    const names = paths.map((path) => path?.split(/[\\/]/).at(-1));
    const few = paths.length <= 2 && names.every(Boolean) && names[0] !== names[1];
    return paths.length > 0 && (few ? names.join(" and ") : plural(paths.length, "file"));
  };
  const counted = (kind: string, noun: string) =>
    of(kind).length > 0 && plural(of(kind).length, noun);
  const commands = of("command").map(({ summary = "" }) => shortPaths(summary, root));
  const onlyCommand = commands.length === 1 && commands.find(({ length }) => length <= 30);
  const searches = of("search").length;
  const tools = [...new Set(of("other").map(({ tool }) => label(tool ?? "a tool")))];
  const words = Object.entries({
    edited: files("edit"),
    ran: onlyCommand || counted("command", "command"),
    read: files("read"),
    searched: searches > 0 && (["once", "twice"][searches - 1] ?? `${searches} times`),
    fetched: counted("fetch", "page"),
    used: tools.length > 1 ? plural(tools.length, "tool") : tools[0],
  })
    .flatMap(([verb, what]) => (what ? `${verb} ${what}` : []))
    .join(", ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}
