import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { param, setParams } from "../shell/router";
import { count } from "../text/format";
import { Button } from "../ui/controls";
import type { Found, Hits } from "./hits";
import { linkedMessage, linkMessage } from "./link";

interface Props {
  hits: Hits | undefined;
  jump: (to: "start" | "end") => void;
  /** How often it was asked for. A narrow pane shows it only then, or with a query. */
  finding: number;
  setFinding: (finding: number) => void;
}

/** Stays above the conversation: a search within it, and the way to either end. */
export function Toolbar({ hits, jump, finding, setFinding }: Props) {
  const query = param("q");
  const [typed, setTyped] = useState(query);
  useLayoutEffect(() => setTyped(query), [query]);
  useEndKeys(jump);
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (finding) field.current?.focus();
  }, [finding]);

  const found = hits?.found.value;
  const ids = found?.ids ?? [];
  const at = linkedMessage() ?? 0;
  const next = ids.find((id) => id > at) ?? (found?.more ? undefined : ids[0]);
  const previous = ids.findLast((id) => id < at) ?? (found?.more ? undefined : ids.at(-1));
  const step = (id: number | undefined) => id !== undefined && linkMessage(id);

  // A search that was typed here goes to its first hit.
  const awaited = useRef<string | null>(null);
  useEffect(() => {
    if (awaited.current !== query || ids.length === 0) return;
    awaited.current = null;
    step(ids[0]);
  }, [found]);
  const search = (q: string) => {
    awaited.current = q;
    linkMessage(undefined);
    setParams({ q });
  };
  const putAway = () => {
    setFinding(0);
    setTyped("");
    setParams({ q: "" });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.isComposing) return;
    if (typed.trim() !== query) search(typed.trim());
    else step(event.shiftKey ? previous : next);
  };

  return (
    <div class={finding || query ? "toolbar open" : "toolbar"}>
      <input
        ref={field}
        type="search"
        aria-label="Search this session"
        placeholder="Search this session"
        enterKeyHint="search"
        value={typed}
        onKeyDown={onKeyDown}
        onInput={({ currentTarget: { value } }) => {
          setTyped(value);
          if (value === "" && query) search("");
        }}
      />
      <span class="quiet" role="status">
        {hits && hits.error.value === undefined && position(found, at)}
      </span>
      {ids.length > 0 && (
        <>
          <Button
            subtle
            repeats
            class="step-hit"
            aria-label="Previous hit"
            disabled={previous === undefined}
            onClick={() => step(previous)}
          >
            ↑
          </Button>
          <Button
            subtle
            repeats
            class="step-hit"
            aria-label="Next hit"
            disabled={next === undefined}
            onClick={() => step(next)}
          >
            ↓
          </Button>
        </>
      )}
      <Button subtle class="jump" onClick={() => jump("start")}>
        Start
      </Button>
      <Button subtle class="jump" onClick={() => jump("end")}>
        End
      </Button>
      <Button subtle class="put-away" aria-label="Close the search" onClick={putAway}>
        ✕
      </Button>
    </div>
  );
}

function position(found: Found | undefined, at: number): string {
  if (!found || (found.more && found.ids.length === 0)) return "Searching…";
  const { ids, title, more } = found;
  if (ids.length === 0) return title ? "Only in the title" : "No hits";
  const total = count(ids.length) + (more ? "+" : "");
  if (ids.includes(at)) return `${count(ids.indexOf(at) + 1)} of ${total}`;
  return total === "1" ? "1 hit" : `${total} hits`;
}

/** Makes Home and End reach the conversation's ends, and not just those of what is loaded. */
function useEndKeys(jump: Props["jump"]): void {
  useEffect(() => {
    const press = (event: KeyboardEvent) => {
      if (
        (event.key !== "Home" && event.key !== "End") ||
        event.shiftKey ||
        event.altKey ||
        event.defaultPrevented
      )
        return;
      if (
        event.target instanceof Element &&
        event.target.closest("input, textarea, select, pre, dialog, .dock, .about")
      )
        return;
      event.preventDefault();
      jump(event.key === "Home" ? "start" : "end");
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, [jump]);
}
