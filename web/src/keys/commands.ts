import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";

/** Something that the page can do now. The palette lists it, and its key runs it. */
export interface Command {
  /** As the palette says it: "Stop", "Mark seen". */
  name: string;
  /** As `KeyboardEvent.key` has them. The first is the one that is shown. */
  keys?: string[];
  /**
   * What it acts on, such as a session's id with the time of its status. Give it for whatever
   * changes a session: the key then counts only once this has been the same for a moment, and never
   * when held or doubled.
   */
  target?: string;
  /** It has a target but sends nothing, so it may follow another key at once. */
  quick?: boolean;
  /** It opens a field, so what follows its key is text, even if the key was refused. */
  opensField?: boolean;
  /** A held key runs it again and again. */
  repeats?: boolean;
  run: () => void;
}

/** A command, and since when its target has been the same. */
export interface Offer {
  command: Command;
  since: number;
}

/** In the order in which they were first made. Of two with one key, the later has it. */
export const offers = signal<Offer[]>([]);

/** Offers commands while the component is shown. A falsy entry offers nothing. */
export function useCommands(...commands: (Command | false | null | undefined)[]): void {
  const mine = useRef<Offer[]>([]);
  const replace = (next: Offer[]) => {
    const before = mine.current;
    mine.current = next;
    if (next.length === before.length && next.every((offer, i) => offer === before[i])) return;
    const kept = offers.peek().filter((offer) => next.includes(offer) || !before.includes(offer));
    offers.value = [...kept, ...next.filter((offer) => !before.includes(offer))];
  };
  useLayoutEffect(() => {
    replace(commands.flatMap((command) => (command ? [renewed(mine.current, command)] : [])));
  });
  useLayoutEffect(() => () => replace([]), []);
}

/** Gives the offer that was already made for a command its newest `run`, or makes a new one. */
function renewed(made: Offer[], command: Command): Offer {
  const identity = ({ name, keys, target }: Command) => JSON.stringify([name, keys, target]);
  const offer = made.find((other) => identity(other.command) === identity(command));
  if (offer) return Object.assign(offer, { command });
  // The picks of an ask's second question have been on the screen for as long as those of its first.
  const sibling = command.quick && made.find((other) => other.command.target === command.target);
  return { command, since: sibling ? sibling.since : performance.now() };
}
