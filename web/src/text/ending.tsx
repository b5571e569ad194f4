import "./ending.css";
import { prose } from "./plain";

/** The end of a question, which is never clipped. */
const QUESTION_END = /(?<=.{4}\s)\S.{0,18}[?？]$|(?<=.{4}).{8}？$/;

/** Splits words into sentences, each with the space that follows it. */
const sentences = (words: string) => words.split(/(?<=[.!?…]["”’)]? )(?!\p{Ll})|(?<=[。！？])/u);

/**
 * A reply's last words on one line: as many of its closing sentences as fit whole. If the last one
 * alone is too long, it loses its end, or its middle if it is a question.
 */
export function Ending({ words }: { words: string }) {
  const text = prose(words);
  const before = sentences(text);
  const last = before.pop() ?? "";
  const end = last.match(QUESTION_END)?.[0] ?? "";
  return (
    <span class="ending" title={text}>
      {before.map((sentence, i) => (
        <span key={i} style={{ order: before.length - i }}>
          {sentence}
        </span>
      ))}
      <span class="last">
        <span>{last.slice(0, last.length - end.length)}</span>
        {end}
      </span>
    </span>
  );
}
