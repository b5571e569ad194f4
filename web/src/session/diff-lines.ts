import type { Schemas } from "../api/types";

/** A line of a diff. A removed line has its old number, and any other its new one. */
export interface Line {
  sign: "+" | "-" | " ";
  text: string;
  number?: number;
  /** It ends the file, with no line feed. */
  unended?: boolean;
}

export function linesOf(hunk: Schemas["Hunk"]): Line[] {
  const raw = hunk.lines.split("\n").slice(0, -1);
  const keepEnds = changesLineEnds(raw);
  let [before, after] = [hunk.old, hunk.new];
  const lastOld = hunk.old_unended ? raw.findLastIndex((line) => line[0] !== "+") : -1;
  const lastNew = hunk.new_unended ? raw.findLastIndex((line) => line[0] !== "-") : -1;
  return raw.map((line, i) => {
    const sign = line[0] === "+" || line[0] === "-" ? line[0] : " ";
    const number = sign === "-" ? before : after;
    if (before && sign !== "+") before++;
    if (after && sign !== "-") after++;
    const text = (keepEnds ? line : line.replace(/\r$/, "")).slice(1);
    return { sign, text, number, unended: sign !== " " && (i === lastOld || i === lastNew) };
  });
}

/** Tells whether a line only gains or loses its carriage return, which must then be shown. */
function changesLineEnds(raw: string[]): boolean {
  const all = new Set(raw);
  return raw.some((line) => {
    if (line[0] === " " || !line.endsWith("\r")) return false;
    return all.has((line[0] === "+" ? "-" : "+") + line.slice(1, -1));
  });
}
