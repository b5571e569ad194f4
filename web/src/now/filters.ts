import { computed } from "@preact/signals";
import type { Live } from "../api/types";
import { param, setParams } from "../shell/router";
import { onChosenMachine } from "../ui/filter";
import { recall, remember } from "../ui/storage";

const REMEMBERED = ["project", "group"];

const keyOf = (name: string) => `whowaits.now.${name}`;

export const passesFilters = (row: Live) =>
  onChosenMachine(row) && ["", row.project].includes(param("project"));

/** The part of Now's address that belongs to the list, and stays when another session is chosen. */
export const listQuery = computed(() => {
  const names = [...REMEMBERED, "machine"].filter(param);
  return new URLSearchParams(names.map((name) => [name, param(name)])).toString();
});

/** Changes the list's parameters, for the next visit too. */
export function setFilters(values: Record<string, string>): void {
  for (const name of REMEMBERED) remember(keyOf(name), (values[name] ?? param(name)) || null);
  setParams(values);
}

/** Adds the remembered parameters to an address that has none of them. */
export function restoreFilters(): void {
  const values = Object.fromEntries(REMEMBERED.map((name) => [name, recall(keyOf(name)) ?? ""]));
  if (!REMEMBERED.some(param) && Object.values(values).some(Boolean)) setParams(values);
}
