// The reader's place in a list that is loaded page by page. It is kept in the browser's history
// entry, so that Back finds it even after a reload, and a change of filter forgets it.
import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { address, cameByHistory } from "../shell/router";

const SCROLL_PAUSE_MS = 150;

interface Place {
  /** How many rows were loaded. */
  rows: number;
  /** A row in view, and how far below the window's top it stood. */
  id: string;
  top: number;
  /** The link in it that was followed, if any. */
  href?: string;
}

interface Paged {
  /** How many rows are loaded; undefined while that is about to change. */
  rows: number | undefined;
  /** Loads the next page. It is absent at the end of the list. */
  more: (() => Promise<void>) | undefined;
}

/** Keeps the place among the elements in `area` that have a `data-row`, which is their id. */
export function usePlace(area: RefObject<HTMLElement | null>, { rows, more }: Paged): void {
  const opened = useRef(address.value);
  const visit = useMemo(
    () => ({ returning: cameByHistory || address.value === opened.current }),
    [address.value],
  );
  const rowsIn = () => [...(area.current?.querySelectorAll<HTMLElement>("[data-row]") ?? [])];

  useLayoutEffect(() => {
    const place: Place | undefined = history.state?.place;
    if (!place) visit.returning = false;
    if (!place || !visit.returning || rows === undefined) return;
    const row = rowsIn().find((row) => row.dataset.row === place.id);
    // Newer rows may have pushed it onto a further page. One that is gone is not sought for ever.
    if (more && rows < place.rows * (row ? 1 : 2)) {
      more().catch(() => {
        visit.returning = false;
      });
      return;
    }
    visit.returning = false;
    if (!row) return;
    scrollBy(0, row.getBoundingClientRect().top - place.top);
    const link = [...row.querySelectorAll("a")].find(({ href }) => href === place.href);
    link?.focus({ preventScroll: true });
  }, [visit, rows]);

  useLayoutEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const note = (pressed?: Element) => {
      clearTimeout(timer);
      const all = rowsIn();
      const row =
        all.find((row) => row.contains(pressed ?? null)) ??
        all.find((row) => row.getBoundingClientRect().top >= 0);
      if (!row) return;
      const [top, href] = [row.getBoundingClientRect().top, pressed?.closest("a")?.href];
      const place = { rows: all.length, id: row.dataset.row, top, href };
      history.replaceState({ ...history.state, place: scrollY > 0 || href ? place : null }, "");
    };
    const scrolled = () => {
      clearTimeout(timer);
      if (!visit.returning) timer = setTimeout(note, SCROLL_PAUSE_MS);
    };
    const clicked = ({ target }: MouseEvent) => {
      visit.returning = false;
      note(target instanceof Element ? target : undefined);
    };
    addEventListener("scroll", scrolled);
    addEventListener("click", clicked, { capture: true });
    return () => {
      clearTimeout(timer);
      removeEventListener("scroll", scrolled);
      removeEventListener("click", clicked, { capture: true });
    };
  }, [visit]);
}
