import { codePoint, plain } from "../text/plain";

/** Gives a pane's text with nothing that could reorder it. */
export const asDrawn = (text: string) => plain(text).replace(/\p{Bidi_Control}/gu, codePoint);

/** Shortens the frames and padding of a wide pane, so that its words can wrap on a phone. */
export function narrowed(text: string): string {
  return text
    .split("\n")
    .map((line) =>
      line
        .replace(/ +[ │█]*$/, "")
        .replace(/([─━═╌▀▄])\1{24,}/g, (_, rule: string) => rule.repeat(24))
        .replace(/ {10,}/g, "    "),
    )
    .join("\n")
    .replace(/\n{3,}/g, "\n\n");
}
