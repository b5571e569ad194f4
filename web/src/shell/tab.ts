import { computed, effect, signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { lostAt } from "../live/clock";
import { outOfSight } from "../live/fleet";
import { liveRows } from "../live/view";
import { isUnseen, needsYou } from "../now/sections";

const viewName = signal("");

export const needingYou = computed(() => liveRows.value.filter(needsYou).length);

const titlePrefix = computed(() => {
  const waiting = needingYou.value;
  if (lostAt.value !== null) return "(offline) ";
  if (outOfSight.value) return waiting > 0 ? `(${waiting}+) ` : "(?) ";
  return waiting > 0 ? `(${waiting}) ` : "";
});

const iconColour = computed(() => {
  if (lostAt.value !== null) return undefined;
  if (needingYou.value > 0) return "#e07b00";
  return liveRows.value.some(isUnseen) ? "#1a9a55" : undefined;
});

/** Names the view in the browser's tab and history. */
export function useViewName(name: string): void {
  useEffect(() => {
    viewName.value = name;
  }, [name]);
}

/** Keeps the tab's title and icon telling who waits, until the returned function is called. */
export function showCountInTab(): () => void {
  const stopTitle = effect(() => {
    document.title = titlePrefix.value + [viewName.value, "whowaits"].filter(Boolean).join(" · ");
  });
  const stopIcon = effect(() => setIcon(iconColour.value));
  return () => {
    stopTitle();
    stopIcon();
    document.title = "whowaits";
    setIcon(undefined);
  };
}

// The icons are data addresses so that they also change while the daemon is lost.
function setIcon(colour = "#6b7280"): void {
  const svg =
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">` +
    `<circle cx="16" cy="16" r="15" fill="${colour}"/>` +
    `<path d="M12.5 11v10m7-10v10" stroke="#fff" stroke-width="3.5" stroke-linecap="round"/></svg>`;
  document
    .querySelector("link[rel=icon]")
    ?.setAttribute("href", `data:image/svg+xml,${encodeURIComponent(svg)}`);
}
