import { signal } from "@preact/signals";
import { recall, remember } from "../ui/storage";

const KEY = "whowaits.quick-replies";
export const USUAL = "Yes, go ahead\nContinue\nRun the tests\nCommit it";

const linesOf = (text: string) =>
  [...new Set(text.split("\n").map((line) => line.trim()))].filter(Boolean);

/** This device's quick replies. */
export const quickReplies = signal(linesOf(recall(KEY) ?? USUAL));

/** Keeps each line of text as a quick reply. */
export function keepReplies(text: string): void {
  quickReplies.value = linesOf(text);
  remember(KEY, quickReplies.value.join("\n"));
}
