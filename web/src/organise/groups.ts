// The groups of every folder, as last read.

import { signal } from "@preact/signals";
import { api } from "../api/client";
import type { Group } from "../api/types";

/** Undefined until the first read has succeeded. */
export const groups = signal<Group[] | undefined>(undefined);

let asked = 0;
let shown = 0;

/** Reads the groups again, or throws. An older answer never replaces a newer one. */
export async function readGroups(): Promise<void> {
  const turn = ++asked;
  const fresh = await api.groups();
  if (turn < shown) return;
  shown = turn;
  if (JSON.stringify(fresh) !== JSON.stringify(groups.peek())) groups.value = fresh;
}

export const groupWith = (id: string | null) => groups.value?.find((group) => group.id === id);
