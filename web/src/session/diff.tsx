import "./diff.css";
import { useContext, useMemo, useState } from "preact/hooks";
import type { FileEdit } from "../api/types";
import { useSyntax } from "../text/code";
import { count } from "../text/format";
import { Marked, Runs, SearchPattern } from "../text/marks";
import { plain } from "../text/plain";
import { byLine } from "../text/runs";
import { TextButton } from "../ui/controls";

/** Lines shown until the reader asks for more. */
const FIRST_LINES = 400;

const TAGS = { "+": "ins", "-": "del", " ": "span", "@": "i" } as const;

/** A line of a diff. "@" heads a hunk. A removed line has its old number, and any other its new one. */
interface Line {
  sign: keyof typeof TAGS;
  text: string;
  number?: number;
}

function linesOf({ hunks }: FileEdit): Line[] {
  return (hunks ?? []).flatMap((hunk, i) => {
    const heading = hunk.heading ?? hunk.options ?? "";
    const lines: Line[] = i > 0 || heading ? [{ sign: "@", text: heading }] : [];
    let [before, after] = [hunk.old, hunk.new];
    for (const line of hunk.lines.split(/\r?\n/).slice(0, -1)) {
      const sign = line[0] === "+" || line[0] === "-" ? line[0] : " ";
      lines.push({ sign, text: line.slice(1), number: sign === "-" ? before : after });
      if (before && sign !== "+") before++;
      if (after && sign !== "-") after++;
    }
    return lines;
  });
}

/** One file's changes, with line numbers where they are known. */
export function Diff({ edit }: { edit: FileEdit }) {
  const { path, note } = edit;
  const lines = useMemo(() => linesOf(edit), [edit]);
  const [asked, setAsked] = useState(FIRST_LINES);
  const sought = useContext(SearchPattern);
  const found = sought ? lines.findIndex((line) => line.text.search(sought) >= 0) : 0;
  const shown = lines.slice(0, Math.max(asked, found + 20));
  const language = path.match(/[^./\\]+$/)?.[0];
  // Each side is code by itself; mixed, a quote opened on both would be closed by the second.
  const side = (other: Line["sign"]) =>
    shown
      .map(({ sign, text }) => (sign === other ? "" : plain(text).replaceAll("\n", "")))
      .join("\n");
  const before = byLine(useSyntax(side("+"), language));
  const after = byLine(useSyntax(side("-"), language));
  return (
    <figure class="diff">
      <figcaption>
        <code>
          <Marked text={plain(path)} />
        </code>{" "}
        {note && <span class="quiet">{plain(note)}</span>}
      </figcaption>
      {shown.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by keyboard.
        <pre tabIndex={0} class={shown.some((line) => line.number) ? "numbered" : undefined}>
          {shown.map(({ sign, number }, i) => {
            const Tag = TAGS[sign];
            return (
              <Tag key={i} data-line={number}>
                <Runs runs={(sign === "-" ? before : after)[i] ?? []} />
              </Tag>
            );
          })}
        </pre>
      )}
      {lines.length > shown.length && (
        <TextButton onClick={() => setAsked(shown.length * 10)}>
          Show more ({count(lines.length - shown.length)} lines left)
        </TextButton>
      )}
    </figure>
  );
}

/** How many lines some edits add and remove. */
export function Tally({ edits }: { edits: FileEdit[] }) {
  const lines = useMemo(() => edits.flatMap(linesOf), [edits]);
  const [added = 0, removed = 0] = ["+", "-"].map(
    (sign) => lines.filter((line) => line.sign === sign).length,
  );
  return (
    <span class="lines-changed">
      {added > 0 && <ins>+{count(added)}</ins>} {removed > 0 && <del>−{count(removed)}</del>}
    </span>
  );
}
