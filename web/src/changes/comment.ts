import type { Line } from "../session/diff-lines";
import { revealed } from "../text/plain";

/** How much of a line is kept, and quoted. */
const QUOTE_CHARS = 200;

/** What was said of a line, with enough of the line to find it in a later diff. */
export interface Comment {
  id: string;
  path: string;
  removed: boolean;
  number?: number;
  /** The line's place in its diff, which tells equal lines apart where they have no numbers. */
  index: number;
  quote: string;
  /** The line before it. */
  above: string;
  text: string;
}

function quoteOf({ text }: Pick<Line, "text"> = { text: "" }): string {
  if (text.length <= QUOTE_CHARS) return text;
  return `${[...text.slice(0, QUOTE_CHARS + 1)].slice(0, -1).join("")}…`;
}

/** Describes a line, for a comment on it. */
export function anchorOf(line: Line, lines: Line[]) {
  const index = lines.indexOf(line);
  const [quote, above] = [quoteOf(line), quoteOf(lines[index - 1])];
  return { removed: line.sign === "-", number: line.number, index, quote, above };
}

/** Finds a comment's line, which may have moved. A line that reads differently now is not it. */
export function findLine(comment: Comment, lines: Line[]): Line | undefined {
  const alike = [...lines.entries()].filter(
    ([, line]) => (line.sign === "-") === comment.removed && quoteOf(line) === comment.quote,
  );
  // One closing brace is like another: such a line must have kept its neighbour or its number.
  const distinct = alike.length === 1 && /\p{L}{3}/u.test(comment.quote);
  const inContext = alike.filter(([i]) => quoteOf(lines[i - 1]) === comment.above);
  const inPlace = alike.filter(([, { number }]) => number && number === comment.number);
  const candidates = distinct ? alike : inContext.length > 0 ? inContext : inPlace;
  const away = (line: Line) => Math.abs((line.number ?? 0) - (comment.number ?? 0));
  const apart = (index: number) => Math.abs(index - comment.index);
  return candidates.sort(([i, a], [j, b]) => away(a) - away(b) || apart(i) - apart(j))[0]?.[1];
}

/** Names a comment's line: "src/cart.ts:12". */
export const placeOf = ({ path, number, removed }: Comment) =>
  `${revealed(path).replaceAll("\n", " ")}${number ? `:${number}` : ""}${removed ? " (removed line)" : ""}`;

/** Writes comments as one reply, in the order of their files and lines. */
export function replyOf(comments: Comment[]): string {
  const paragraphs = comments
    .toSorted(
      (a, b) =>
        a.path.localeCompare(b.path) || (a.number ?? 0) - (b.number ?? 0) || a.index - b.index,
    )
    .map((comment) => {
      const quote = `> ${revealed(comment.quote.trim())}`.trimEnd();
      return `${placeOf(comment)}\n${quote}\n\n${comment.text.trim()}`;
    });
  return ["Please address these comments on the changes.", ...paragraphs].join("\n\n");
}
