import "./box.css";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { useCommands } from "../keys/commands";
import { isComposing } from "../keys/event";
import { address, navigate, param, setParams } from "../shell/router";
import { resultsWanted, searchField } from "./focus";

const TYPING_PAUSE_MS = 120;

const isOpen = () => address.value.pathname === "/search";

/**
 * The top bar's search field. It outlives every page and holds its own text, so that neither a
 * keystroke nor a half-composed character is lost when the results take a page's place.
 */
export function SearchBox() {
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  /** Whether this field opened the results, so that Back leads to the page they replaced. */
  const opened = useRef(false);
  /** The query that this field last put in the address. */
  const sent = useRef<string>(undefined);

  const send = () => {
    clearTimeout(timer.current);
    const q = searchField.current?.value ?? "";
    sent.current = q;
    if (isOpen()) {
      if (q !== param("q")) setParams({ q });
    } else {
      opened.current = true;
      navigate(q ? `/search?${new URLSearchParams({ q })}` : "/search");
    }
  };
  const sendSoon = (event: Event) => {
    clearTimeout(timer.current);
    resultsWanted.value = false;
    if (!(event as InputEvent).isComposing) timer.current = setTimeout(send, TYPING_PAUSE_MS);
  };

  const path = address.value.pathname;
  const applied = isOpen() ? param("q") : undefined;
  useLayoutEffect(() => {
    if (applied !== undefined && applied === sent.current) return;
    clearTimeout(timer.current);
    sent.current = applied;
    opened.current = false;
    if (searchField.current) searchField.current.value = applied ?? "";
  }, [path, applied]);

  useEffect(() => () => clearTimeout(timer.current), []);
  useCommands({
    name: "Search all conversations",
    keys: ["/"],
    run: () => {
      searchField.current?.focus();
      searchField.current?.select();
    },
  });

  const leave = (field: HTMLInputElement) => {
    clearTimeout(timer.current);
    field.blur();
    field.value = applied ?? "";
    if (opened.current) history.back();
  };
  const press = (event: KeyboardEvent & { currentTarget: HTMLInputElement }) => {
    if (isComposing(event)) return;
    if (event.key === "Escape") {
      event.preventDefault();
      leave(event.currentTarget);
    } else if (event.key === "Enter" || event.key === "ArrowDown") {
      event.preventDefault();
      send();
      resultsWanted.value = event.currentTarget.value.trim() !== "";
    }
  };

  return (
    // biome-ignore lint/a11y/useSemanticElements: the search element is newer than Safari 16.4.
    <div role="search" class={isOpen() ? "search-box open" : "search-box"}>
      <input
        ref={searchField}
        type="search"
        aria-label="Search all sessions"
        aria-keyshortcuts="/"
        placeholder="Search"
        enterkeyhint="search"
        autocomplete="off"
        autocorrect="off"
        autocapitalize="none"
        spellcheck={false}
        onInput={sendSoon}
        onCompositionEnd={sendSoon}
        onKeyDown={press}
        onClick={() => matchMedia("(width < 600px)").matches && send()}
        onBlur={() => {
          resultsWanted.value = false;
        }}
      />
      <svg viewBox="0 0 18 18" aria-hidden="true">
        <circle cx="7.8" cy="7.8" r="5.3" />
        <path d="m12 12 4 4" />
      </svg>
      <kbd>/</kbd>
    </div>
  );
}
