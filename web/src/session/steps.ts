import type { Message, Session } from "../api/types";

/** A stored message, or a streamed one, whose id is negative. */
export interface Shown extends Message {
  /** The id of a streamed message's stored copy. */
  storedId?: number;
}

/** The id by which a message is linked, once it is stored. */
export const linkId = (message: Shown) => (message.id > 0 ? message.id : message.storedId);

/** A message, and for a tool call the results that answer it. */
export interface Step {
  message: Shown;
  results: Shown[];
}

/** Joins results to their calls. A result whose call is not loaded stays a step of its own. */
export function toSteps(messages: Shown[]): Step[] {
  const steps: Step[] = [];
  const calls = new Map<string | undefined, Step>();
  for (const message of messages) {
    const call = message.kind === "result" ? calls.get(message.call_id) : undefined;
    if (call) {
      call.results.push(message);
      continue;
    }
    const step = { message, results: message.kind === "result" ? [message] : [] };
    if (message.kind === "call" && message.call_id) calls.set(message.call_id, step);
    steps.push(step);
  }
  return steps;
}

/** The subagents that a delegating call names by id: in its result, or by lending them its own. */
export function subagentsOf({ message, results }: Step, subagents: Session[]): Session[] {
  if (!message.delegates) return [];
  const words = new Set(results.flatMap(({ text }) => text.match(/[\w-]+/g) ?? []));
  return subagents.filter(({ id }) => words.has(id) || id.endsWith(`-${message.call_id}`));
}

/** Splits a call's input into named values, so that strings read without JSON's escapes. */
export function inputFields(input: string): [name: string, value: string][] {
  let parsed: unknown;
  try {
    parsed = JSON.parse(input);
  } catch {
    // Some tools take a patch or a script, not JSON.
  }
  if (typeof parsed !== "object" || parsed === null || Array.isArray(parsed)) {
    return input ? [["input", input]] : [];
  }
  return Object.entries(parsed).map(([name, value]) => [
    name,
    typeof value === "string" ? value : JSON.stringify(value, null, 2),
  ]);
}
