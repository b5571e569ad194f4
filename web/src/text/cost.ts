import type { Live } from "../api/types";
import { compact, dollars } from "./format";

/** Writes a cost, and the tokens that it leaves out. It is empty if nothing was used. */
export function costOf({
  cost_usd,
  unpriced_tokens,
}: Pick<Live, "cost_usd" | "unpriced_tokens">): string {
  const parts = [
    cost_usd !== undefined && dollars(cost_usd),
    unpriced_tokens && `${compact(unpriced_tokens)} unpriced tokens`,
  ];
  return parts.filter(Boolean).join(" + ");
}
