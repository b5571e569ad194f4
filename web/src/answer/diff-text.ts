export interface DiffLine {
  kind?: "added" | "removed" | "heading";
  text: string;
}

const FILE = /^--- (.*)\n\+\+\+ \1(?:\n|$)/;
const HUNK = /^@@(?: -\d+,\d+ \+(\d+),\d+ @@| (.*?) @@)?(?: |$)/m;

/**
 * Splits a diff into lines, each with its line feed. Given the files that it changes, it puts its
 * headers into words; a line of the files' own text is never changed or left out.
 */
export function diffLines(diff: string, paths?: string[]): DiffLine[] {
  const source = diff.split(/(?<=\n)/);
  const lines: DiffLine[] = [];
  for (let i = 0; i < source.length; i++) {
    const text = source[i] ?? "";
    const file = (text + (source[i + 1] ?? "")).match(FILE)?.[1];
    if (file && paths?.some((path) => path.endsWith(file))) {
      lines.push({ kind: "heading", text: `${file}\n` });
      i++;
    } else if (paths && text.startsWith("@@")) {
      const words = (_: string, line?: string, note?: string) =>
        `${line ? `Line ${line}` : (note ?? "…")} `;
      lines.push({ kind: "heading", text: text.replace(HUNK, words) });
    } else {
      const kind = text.startsWith("+") ? "added" : text.startsWith("-") ? "removed" : undefined;
      lines.push({ kind, text });
    }
  }
  return lines;
}
