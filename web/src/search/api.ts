import { api } from "../api/client";
import { param } from "../shell/router";
import { timeZone } from "../text/format";

/** The parameters that narrow a search. The page's address and the API name them alike. */
export const FILTERS = ["client", "machine", "project", "branch", "kind", "from", "to"] as const;

export type Query = Record<"q" | (typeof FILTERS)[number], string> & { session_id?: string };

export const queryInAddress = (): Query =>
  Object.fromEntries(["q", ...FILTERS].map((name) => [name, param(name)])) as Query;

const PAGE_SIZE = 20;

export function findHits(query: Query, before: string | undefined, signal: AbortSignal) {
  const tz = query.from || query.to ? timeZone() : "";
  return api.search({ ...query, tz, before, limit: PAGE_SIZE }, signal);
}
