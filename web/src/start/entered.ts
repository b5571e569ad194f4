import { Draft } from "../ui/draft";

const FIELDS = ["machine", "folder", "place", "agent", "model", "mode", "worktree"] as const;

/** What the user has entered in the form, but for the prompt. An absent field was left alone. */
export type Entered = Partial<Record<(typeof FIELDS)[number], string>>;

const kept = () => Draft.of("new.form");

/** Reads the form's fields, which outlive the page. */
export function entered(): Entered {
  try {
    const all = JSON.parse(kept().value);
    return Object.fromEntries(
      FIELDS.flatMap((name) => (typeof all[name] === "string" ? [[name, all[name]]] : [])),
    );
  } catch {
    return {};
  }
}

export function enter(change: Entered): void {
  kept().value = JSON.stringify({ ...entered(), ...change });
}
