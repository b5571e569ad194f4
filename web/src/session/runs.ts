import { hasSucceeded } from "./call-words";
import type { Step } from "./steps";

/** Steps that follow one another. Only a run of tool calls has several, and folds. */
export interface Group {
  steps: Step[];
  folds: boolean;
}

const ROUTINE = ["command", "edit", "read", "search", "fetch", "other"];

const isRoutine = ({ message }: Step) =>
  message.kind === "thinking" ||
  (message.kind === "call" && !message.delegates && ROUTINE.includes(message.action?.kind ?? ""));

/** Whether a step shows while its run is folded: a call that failed, or has not ended. */
export const standsOut = (step: Step) => step.message.kind === "call" && !hasSucceeded(step);

/** Joins routine calls, and the thinking between them, into runs. One folds from three calls on. */
export function toGroups(steps: Step[]): Group[] {
  const runs: Step[][] = [];
  for (const step of steps) {
    const run = runs.at(-1);
    if (run?.[0] && isRoutine(run[0]) && isRoutine(step)) run.push(step);
    else runs.push([step]);
  }
  return runs.flatMap((run): Group[] => {
    const calls = run.filter(({ message }) => message.kind === "call");
    if (calls.length >= 3 && calls.filter(hasSucceeded).length >= 2) {
      return [{ steps: run, folds: true }];
    }
    return run.map((step) => ({ steps: [step], folds: false }));
  });
}
