import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { mark, type Run } from "./runs";

/** A global pattern for the words to mark in all text below. */
export const SearchPattern = createContext<RegExp | undefined>(undefined);

/** Text, with the sought words marked. */
export const Marked = ({ text }: { text: string }) => <Runs runs={[{ text }]} />;

/** Styled text, with the sought words marked. */
export function Runs({ runs }: { runs: Run[] }) {
  return (
    <>
      {mark(runs, useContext(SearchPattern)).map(({ text, style, marked, changed }) => {
        if (marked) return <mark>{text}</mark>;
        if (changed) return <span class={`changed ${style ?? ""}`}>{text}</span>;
        return style ? <span class={style}>{text}</span> : text;
      })}
    </>
  );
}
