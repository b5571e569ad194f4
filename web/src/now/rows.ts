import { computed, signal } from "@preact/signals";
import type { Live } from "../api/types";
import { liveRows } from "../live/view";
import { shortNames } from "../search/short-names";
import { param } from "../shell/router";
import { passesFilters } from "./filters";
import { type Row, sectionsOf, withKept } from "./sections";

/** Results as they were before the user read them, so that reading one moves no row. */
export const kept = signal<Live[]>([]);

export const snoozedOpen = signal(false);

export const grouped = computed(() => param("group") === "project");

const allRows = computed(() => withKept(liveRows.value, kept.value));

export const projects = computed(() =>
  [...new Set(allRows.value.map((row) => row.project))].filter(Boolean),
);

/** The rows that pass the filters. */
export const listedRows = computed(() => allRows.value.filter(passesFilters));

/** The sections above Snoozed. */
export const sections = computed(() => {
  const awake = listedRows.value.filter((row) => !row.snoozed_until);
  if (!grouped.value) return sectionsOf(awake);
  const nameOf = shortNames(projects.value);
  return sectionsOf(awake, (row) => nameOf(row.project) || "No project");
});

/** The first to wake comes first. */
export const snoozedRows = computed(() =>
  listedRows.value
    .filter((row) => row.snoozed_until)
    .sort((a, b) => Number(a.snoozed_until) - Number(b.snoozed_until)),
);

/** The list's rows from top to bottom, without those that are filtered out or folded away. */
export const shownRows = computed<Row[]>(() => [
  ...sections.value.flatMap((section) => section.rows),
  ...(snoozedOpen.value ? snoozedRows.value : []),
]);
