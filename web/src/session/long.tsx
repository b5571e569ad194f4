import type { ComponentChildren } from "preact";
import { useContext, useMemo, useState } from "preact/hooks";
import { Code } from "../text/code";
import { count } from "../text/format";
import { SearchPattern } from "../text/marks";
import { plain } from "../text/plain";
import { settled } from "../text/terminal";
import { TextButton } from "../ui/controls";

/** Characters shown until the reader asks for more: laying out megabytes stalls a browser. */
const FIRST_CHARS = 20_000;
/** Characters shown before a match that lies beyond those. */
const LEAD_CHARS = 1000;

interface Props {
  text: string;
  show: (text: string) => ComponentChildren;
  /** For text that reads wrongly without its start, as Markdown does. */
  keepStart?: boolean;
}

/** Shows the start of a text, or the part with the first sought word, and the rest on request. */
export function Long({ text: raw, show, keepStart }: Props) {
  const [more, setMore] = useState({ before: 0, after: FIRST_CHARS });
  const sought = useContext(SearchPattern);
  const text = useMemo(() => plain(raw), [raw]);
  const found = useMemo(() => (sought ? text.search(sought) : -1), [text, sought]);
  const from = found > FIRST_CHARS - LEAD_CHARS ? found - LEAD_CHARS : 0;
  const start = keepStart ? 0 : Math.max(0, from - more.before);
  const end = from + more.after;
  return (
    <>
      {start > 0 && (
        <TextButton onClick={() => setMore({ ...more, before: more.before * 10 + FIRST_CHARS })}>
          Show earlier ({count(start)} characters before)
        </TextButton>
      )}
      {show(text.slice(start, end))}
      {text.length > end && (
        <TextButton onClick={() => setMore({ ...more, after: more.after * 10 })}>
          Show more ({count(text.length - end)} characters left)
        </TextButton>
      )}
    </>
  );
}

export function Block({ text, language }: { text: string; language?: string }) {
  return (
    <Long text={text} show={(part) => <Code text={part || "(empty)"} language={language} />} />
  );
}

/** A tool's output as a terminal would leave it. What it wrote over is shown on request, or if sought. */
export function Output({ text }: { text: string }) {
  const [asked, setAsked] = useState<boolean>();
  const sought = useContext(SearchPattern);
  const [left, all] = useMemo(() => [settled(text), plain(text)] as const, [text]);
  const redrawn = useMemo(() => left.replace(/\s/g, "") !== all.replace(/\s/g, ""), [left, all]);
  const showAll =
    redrawn &&
    (asked ?? (sought !== undefined && left.search(sought) < 0 && all.search(sought) >= 0));
  return (
    <>
      <Block text={showAll ? all : left} />
      {redrawn && (
        <TextButton onClick={() => setAsked(!showAll)}>
          {showAll ? "Hide" : "Show"} what was written over
        </TextButton>
      )}
    </>
  );
}
