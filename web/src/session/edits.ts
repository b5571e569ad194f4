import { structuredPatch } from "diff";
import { inputFields, type Rewrite, type Shown } from "./steps";

/** A line of a diff. "@" heads a hunk. */
export interface Line {
  sign: " " | "+" | "-" | "@";
  text: string;
}

/** What a call does to one file. */
export interface Edit {
  path: string;
  /** What the lines do not say, such as "deleted". */
  note?: string;
  lines: Line[];
}

/** A call's input: its edits, and the fields that they do not show. */
export interface Input {
  edits: Edit[];
  rest: [name: string, value: string][];
}

const fields = (value: unknown): Record<string, unknown> =>
  typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
const text = (value: unknown): string => (typeof value === "string" ? value : "");

const PATH = ["file_path", "filePath", "path", "notebook_path"];
const BEFORE = ["old_string", "oldString", "old_str", "oldText"];
const AFTER = ["new_string", "newString", "new_str", "newText"];
const WHOLE = ["content", "file_text", "new_source"];
const WRITES = /(^|_)(write|write_file|notebookedit|notebook_edit)$/i;
const PATCH = /^\*\*\* Begin Patch$[\s\S]*?(^\*\*\* End Patch$|(?![\s\S]))/m;

/** Beyond this many changed lines, finding the shortest diff takes too long. */
const MOST_CHANGES = 1000;

/** Reads the edits in a call, in the form of any of the agents. */
export function readInput(call: Shown): Input {
  const all = inputFields(call.input || call.text);
  const values = new Map(all);
  const pick = (names: string[]) => values.get(names.find((name) => values.has(name)) ?? "");
  const without = (...names: string[]) => all.filter(([name]) => !names.includes(name));
  const [path, before, after, whole] = [PATH, BEFORE, AFTER, WHOLE].map(pick);

  if (call.diffs) {
    const rest = without(...PATH, ...BEFORE, ...AFTER, ...WHOLE, "edits", "changes", "patchText");
    return { edits: call.diffs.map((diff) => compare(diff, 3)), rest };
  }
  if (path === undefined) return readPatches(call.tool ?? "", all);
  if (before !== undefined && after !== undefined) {
    return {
      edits: [compare({ path, before, after })],
      rest: without(...PATH, ...BEFORE, ...AFTER),
    };
  }
  if (whole !== undefined && WRITES.test(call.tool ?? "")) {
    const note = values.has("new_source") ? "one cell, written whole" : "written whole";
    return { edits: [{ path, note, lines: signed("+", whole) }], rest: without(...PATH, ...WHOLE) };
  }
  const several = list(values.get("edits")).map((edit) =>
    [BEFORE, AFTER].map((names) =>
      names.map((name) => fields(edit)[name]).find((value) => value !== undefined),
    ),
  );
  if (several.length === 0 || several.flat().includes(undefined)) return { edits: [], rest: all };
  return {
    edits: several.map(([before, after]) =>
      compare({ path, before: text(before), after: text(after) }),
    ),
    rest: without(...PATH, "edits"),
  };
}

function list(json: string | undefined): unknown[] {
  try {
    const parsed: unknown = JSON.parse(json ?? "");
    return Array.isArray(parsed) ? parsed : [];
  } catch {
    return [];
  }
}

const signed = (sign: Line["sign"], lines: string): Line[] =>
  lines === ""
    ? []
    : lines
        .replace(/\r?\n$/, "")
        .split(/\r?\n/)
        .map((text) => ({ sign, text }));

function compare({ path, before, after }: Rewrite, context = Number.MAX_SAFE_INTEGER): Edit {
  // A fragment's last line is not changed by having lines put after it.
  const end = before.endsWith("\n") || after.endsWith("\n") || !before || !after ? "" : "\n";
  const patch = structuredPatch("", "", before + end, after + end, "", "", {
    context,
    maxEditLength: MOST_CHANGES,
  });
  if (!patch) return { path, lines: signed("-", before).concat(signed("+", after)) };
  const lines = patch.hunks.flatMap((hunk, i) =>
    (i > 0 ? ["@@"] : []).concat(hunk.lines.filter((line) => !line.startsWith("\\"))),
  );
  return { path, note: lines.length === 0 ? "no change" : undefined, lines: lines.map(readLine) };
}

function readLine(line: string): Line {
  const sign = line[0];
  if (line.startsWith("@@")) return { sign: "@", text: line.slice(2).trim() };
  if (sign === "+" || sign === "-" || sign === " ") return { sign, text: line.slice(1) };
  return { sign: " ", text: line };
}

/** Finds apply_patch's format: as a patch tool's input, or within a command that runs it. */
function readPatches(tool: string, all: Input["rest"]): Input {
  const edits: Edit[] = [];
  const rest = all.flatMap(([name, value]): Input["rest"] => {
    if (!value.includes("*** Begin Patch")) return [[name, value]];
    const whole = list(value).map(text).join("\n") || value;
    const patch = whole.match(PATCH)?.[0] ?? "";
    const around = whole.replace(patch, "").trim();
    const found = /patch$/i.test(tool) || around.includes("apply_patch") ? readPatch(patch) : [];
    if (found.length === 0) return [[name, value]];
    edits.push(...found);
    return around ? [[name, whole.replace(patch, "(the patch above)")]] : [];
  });
  return { edits, rest };
}

function readPatch(patch: string): Edit[] {
  const edits: Edit[] = [];
  for (const line of patch.trimEnd().split(/\r?\n/)) {
    const [, verb, path = ""] =
      line.match(/^\*\*\* (Add File|Update File|Delete File|Move to): (.+)/) ?? [];
    const edit = edits.at(-1);
    if (verb === "Move to" && edit) edit.note = `moved to ${path}`;
    else if (verb === "Add File") edits.push({ path, note: "new", lines: [] });
    else if (verb === "Delete File") edits.push({ path, note: "deleted", lines: [] });
    else if (verb) edits.push({ path, lines: [] });
    else if (edit && !line.startsWith("*** ") && (line !== "@@" || edit.lines.length > 0))
      edit.lines.push(readLine(line));
  }
  return edits;
}
