import { useComputed } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { api } from "../api/client";
import type { Live } from "../api/types";
import { liveRows } from "../live/view";

/** A session's live row, if it has one. The id must not change. */
export const useRow = (id: string) =>
  useComputed(() => liveRows.value.find((row) => row.id === id)).value;

/** Marks a result seen while the page is visible, unless it is snoozed. */
export function useMarkSeen(row: Live | undefined): void {
  useEffect(() => {
    if (row?.status !== "done" || row.snoozed_until) return;
    // If this fails, as on a read-only device, the result just stays under Finished.
    const mark = () => document.hidden || api.markSeen(row.id).catch(() => {});
    void mark();
    document.addEventListener("visibilitychange", mark);
    return () => document.removeEventListener("visibilitychange", mark);
  }, [row?.status, row?.updated_at, row?.snoozed_until]);
}
