import { codePoint, splitHidden } from "./plain";

/** A stretch of text that looks the same throughout. */
export interface Run {
  text: string;
  /** The class that its syntax gives it. */
  style?: string;
  /** Whether a search found it. */
  marked?: boolean;
  /** Whether it is among the words that a diff changes. */
  changed?: boolean;
}

/** Marks what a global pattern matches in the whole text, also across runs. */
export function mark(runs: Run[], pattern: RegExp | undefined): Run[] {
  if (!pattern) return runs;
  const whole = runs.map((run) => run.text).join("");
  const edges = [...whole.matchAll(pattern)].flatMap((m) => [m.index, m.index + m[0].length]);
  return flag(runs, edges, "marked");
}

/** Sets a flag on the text between each pair of offsets, which are in order. */
export function flag(runs: Run[], edges: number[], name: "marked" | "changed"): Run[] {
  const whole = runs.map((run) => run.text).join("");
  const cut: Run[] = [];
  let [at, passed] = [0, 0];
  for (const run of runs) {
    for (const end = at + run.text.length; at < end; ) {
      while ((edges[passed] ?? Infinity) <= at) passed++;
      const to = Math.min(end, edges[passed] ?? Infinity);
      cut.push({ ...run, text: whole.slice(at, to), [name]: passed % 2 === 1 });
      at = to;
    }
  }
  return cut;
}

/** Spells out each character that cannot be seen for what it is. */
export const spellHidden = (runs: Run[]): Run[] =>
  runs.flatMap((run) =>
    splitHidden(run.text).map((text, i) =>
      i % 2 === 0 ? { ...run, text } : { text: codePoint(text), style: "hidden-character" },
    ),
  );

/** Splits runs at each line break, which is dropped. */
export function byLine(runs: Run[]): Run[][] {
  const lines: Run[][] = [[]];
  for (const run of runs) {
    for (const [i, text] of run.text.split("\n").entries()) {
      if (i > 0) lines.push([]);
      if (text) lines.at(-1)?.push({ ...run, text });
    }
  }
  return lines;
}
