import { agent, get } from "../api/client";
import type { Schemas } from "../api/types";

export interface Counts {
  files: number;
  added: number;
  removed: number;
}

/** Counts what a session's records say that it edited. */
export async function countChanges(id: string, scope: "turn" | "session"): Promise<Counts> {
  const changes = await get<Schemas["Changes"]>(`${agent(id)}/changes`, { scope });
  const { files, more = 0, added, removed } = changes;
  return { files: files.length + more, added, removed };
}
