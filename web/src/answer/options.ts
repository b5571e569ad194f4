import type { Ask, AskOption } from "../api/types";

/** One button. Without an id it is the plain decision, which every source takes. */
export type Option = Omit<AskOption, "id"> & { id?: string };

interface Options {
  denials: [Option, ...Option[]];
  allowances: Option[];
  lasting: Option[];
}

export const isPlan = (ask: Ask) => ask.action?.kind === "plan";

/** Sorts the ways to answer into those that deny or allow this ask alone, and those that last. */
export function optionsOf(ask: Ask): Options {
  const offered: Option[] = ask.options.length
    ? ask.options
    : [{ label: isPlan(ask) ? "Approve" : "Allow", decision: "allow" }];
  const once = (decision: Option["decision"]) =>
    offered.filter((option) => !option.lasting && option.decision === decision);
  const plain: Option = { label: ask.kind === "permission" ? "Deny" : "Dismiss", decision: "deny" };
  const [denial = plain, ...more] = once("deny");
  return {
    denials: [denial, ...more],
    allowances: once("allow"),
    lasting: offered.filter((option) => option.lasting),
  };
}

/** Gives the key for the option at an index. Only the first nine have one. */
export const digitFor = (index: number) => (index >= 0 && index < 9 ? `${index + 1}` : undefined);
