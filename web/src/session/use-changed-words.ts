import { signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import type { Line } from "./diff-lines";

const comparer = signal<typeof import("./changed-words") | undefined>(undefined);

/** Gives each line's changed words once the code for that has loaded. Until then, or without it, none. */
export function useChangedWords(lines: Line[]): Map<Line, number[]> {
  const loaded = comparer.value;
  return useMemo(() => {
    if (loaded) return loaded.changedWords(lines);
    import("./changed-words").then(
      (module) => {
        comparer.value = module;
      },
      () => {},
    );
    return new Map();
  }, [lines, loaded]);
}
