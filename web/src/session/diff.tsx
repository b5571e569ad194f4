import "./diff.css";
import { type ComponentChildren, Fragment } from "preact";
import { useContext, useMemo, useState } from "preact/hooks";
import type { FileEdit, Schemas } from "../api/types";
import { useSyntax } from "../text/code";
import { count } from "../text/format";
import { Marked, Runs, SearchPattern } from "../text/marks";
import { plain, revealed } from "../text/plain";
import { byLine, flag, spellHidden } from "../text/runs";
import { TextButton } from "../ui/controls";
import { LinesChanged } from "../ui/lines-changed";
import { shortPaths } from "./call-words";
import { type Line, linesOf } from "./diff-lines";
import { Reading } from "./reading";
import { useChangedWords } from "./use-changed-words";

/** Lines shown until the reader asks for more. */
const FIRST_LINES = 400;
/** Characters of one line shown until then. */
const FIRST_CHARS = 1000;

const TAGS = { "+": "ins", "-": "del", " ": "span" } as const;

/** A hunk, split into lines. */
export interface Part {
  heading: string;
  lines: Line[];
}

export const partsOf = (hunks: Schemas["Hunk"][] = []): Part[] =>
  hunks.map((hunk) => ({ heading: hunk.heading ?? hunk.options ?? "", lines: linesOf(hunk) }));

interface Slots {
  /** What lies over a line's number. */
  gutter?: (line: Line) => ComponentChildren;
  below?: (line: Line) => ComponentChildren;
}

/** One edit of the conversation, under its file's name. */
export function Diff({ edit }: { edit: FileEdit }) {
  const { path, note } = edit;
  const { root } = useContext(Reading);
  const parts = useMemo(() => partsOf(edit.binary ? [] : edit.hunks), [edit]);
  const sought = useContext(SearchPattern);
  return (
    <figure class="edit">
      <figcaption>
        <code>
          <Marked text={revealed(shortPaths(path, root))} />
        </code>{" "}
        <span class="quiet">
          {[plain(shortPaths(note ?? "", root)), edit.binary && "binary"]
            .filter(Boolean)
            .join(", ")}
        </span>
      </figcaption>
      {parts.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by keyboard.
        <div class="scrolls" tabIndex={0}>
          <Hunks
            path={path}
            parts={parts}
            reach={(lines) =>
              sought ? lines.findIndex(({ text }) => text.search(sought) >= 0) : 0
            }
          />
        </div>
      )}
    </figure>
  );
}

interface HunksProps extends Slots {
  path: string;
  parts: Part[];
  /** Picks the index of a line that must be shown, however far down it is. */
  reach: (lines: Line[]) => number;
}

/** One file's changes, with line numbers where they are known. */
export function Hunks({ path, parts, reach, ...slots }: HunksProps) {
  const [asked, setAsked] = useState(FIRST_LINES);
  const lines = parts.flatMap((part) => part.lines);
  const most = Math.max(asked, reach(lines) + 20);
  const language = path.match(/[^./\\]+$/)?.[0];
  const highest = lines.reduce((high, line) => Math.max(high, line.number ?? 0), 0);
  let drawn = 0;
  return (
    <div class="diff" style={{ "--digits": highest && Math.max(2, String(highest).length) }}>
      {parts.map((part, i) => {
        const shown = Math.min(part.lines.length, most - drawn);
        drawn += shown;
        if (shown === 0) return null;
        return (
          <Fragment key={i}>
            {(i > 0 || part.heading) && (
              <i class="line">
                <Marked text={revealed(part.heading)} />
              </i>
            )}
            <Hunk all={part.lines} shown={shown} language={language} {...slots} />
          </Fragment>
        );
      })}
      {lines.length > most && (
        <TextButton class="rest" onClick={() => setAsked(most * 10)}>
          Show more ({count(lines.length - most)} lines left)
        </TextButton>
      )}
    </div>
  );
}

function Hunk(props: Slots & { all: Line[]; shown: number; language: string | undefined }) {
  const { all, shown, language, gutter, below } = props;
  const lines = useMemo(() => all.slice(0, shown), [all, shown]);
  const words = useChangedWords(lines);
  const [whole, setWhole] = useState<Line[]>([]);
  const sought = useContext(SearchPattern);
  const textOf = (line: Line) =>
    whole.includes(line) || (sought && line.text.search(sought) >= 0)
      ? line.text
      : line.text.slice(0, FIRST_CHARS);
  // Each side is code by itself; mixed, a quote opened on both would be closed by the second.
  const side = (other: Line["sign"]) =>
    lines.map((line) => (line.sign === other ? "" : textOf(line))).join("\n");
  const before = useSyntax(side("+"), language);
  const after = useSyntax(side("-"), language);
  // Kept, so that typing a comment does not draw every line's code again.
  const code = useMemo(() => {
    const [removed, others] = [byLine(before), byLine(after)];
    return lines.map((line, i) => {
      const runs = (line.sign === "-" ? removed : others)[i] ?? [];
      return <Runs runs={spellHidden(flag(runs, words.get(line) ?? [], "changed"))} />;
    });
  }, [lines, before, after, words]);
  return (
    <>
      {lines.map((line, i) => {
        const Tag = TAGS[line.sign];
        const left = line.text.length - textOf(line).length;
        return (
          <Fragment key={i}>
            <Tag class="line" data-line={line.number}>
              {gutter?.(line)}
              {code[i]}
              {line.unended && <small> (no line feed at the end)</small>}
              {left > 0 && (
                <TextButton onClick={() => setWhole([...whole, line])}>
                  … {count(left)} more characters
                </TextButton>
              )}
            </Tag>
            {below?.(line)}
          </Fragment>
        );
      })}
    </>
  );
}

/** How many lines some edits add and remove. */
export function Tally({ edits }: { edits: FileEdit[] }) {
  const lines = useMemo(() => edits.flatMap(({ hunks = [] }) => hunks.flatMap(linesOf)), [edits]);
  const signed = (sign: Line["sign"]) => lines.filter((line) => line.sign === sign).length;
  return <LinesChanged added={signed("+")} removed={signed("-")} />;
}
