// Loaded on demand, with the library that compares words.
import { diffWordsWithSpace } from "diff";
import type { Line } from "./diff-lines";

/** A longer replacement gets no marks: comparing it would stall the page. */
const MOST_CHARS = 10_000;
const MOST_CHANGED_WORDS = 400;
/** A line of which more than this is new was rewritten, and marks would only be noise. */
const MOST_CHANGED_SHARE = 0.7;

/** Gives, for each line that replaces or is replaced, the offsets at which changed words start and end. */
export function changedWords(lines: Line[]): Map<Line, number[]> {
  const edges = new Map<Line, number[]>();
  const signs = lines.map((line) => line.sign).join("");
  for (const { index, 0: block } of signs.matchAll(/-+\+*/g)) {
    if (!block.includes("+")) continue;
    const removed = lines.slice(index, index + block.indexOf("+"));
    const added = lines.slice(index + removed.length, index + block.length);
    // Where the whole is too unlike, as when much was added after a change, the first lines may not be.
    const paired = Math.min(removed.length, added.length);
    const found =
      compare(removed, added) ?? compare(removed.slice(0, paired), added.slice(0, paired));
    for (const [line, offsets] of found ?? []) edges.set(line, offsets);
  }
  return edges;
}

function compare(removed: Line[], added: Line[]) {
  const [before, after] = [joined(removed), joined(added)];
  if (before.length + after.length > MOST_CHARS) return undefined;
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MOST_CHANGED_WORDS });
  if (!parts) return undefined;
  return [removed, added].flatMap((side) => {
    // The side's text again, with ^ for each character that changed and . for any other.
    const masks = parts
      .filter((part) => (side === added ? !part.removed : !part.added))
      .map((part) => part.value.replace(/[^\n]/g, part.added || part.removed ? "^" : "."))
      .join("")
      .split("\n");
    return side.map((line, i) => [line, edgesIn(masks[i] ?? "", line.text)] as const);
  });
}

const joined = (lines: Line[]) => lines.map((line) => line.text).join("\n");

function edgesIn(mask: string, text: string): number[] {
  const visible = [...text.matchAll(/\S/g)];
  const changed = visible.filter(({ index }) => mask[index] === "^");
  if (changed.length > visible.length * MOST_CHANGED_SHARE) return [];
  // One character between two changed words is marked with them.
  return [...mask.matchAll(/\^+(?:\.\^+)*/g)].flatMap((m) => [m.index, m.index + m[0].length]);
}
