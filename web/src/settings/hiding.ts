import type { Hiding } from "../api/types";
import { count } from "../text/format";

/** Says how many hidden sessions could never be read again, if any. */
export function onlyCopies(of: Pick<Hiding, "sessions" | "only_copies">): string {
  if (of.only_copies === 0) return "";
  if (of.sessions === 1) return "It has no other copy.";
  return `${count(of.only_copies)} ${of.only_copies === 1 ? "has" : "have"} no other copy.`;
}
