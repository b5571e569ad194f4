import { useEffect } from "preact/hooks";
import type { Live } from "../api/types";
import { snapshots } from "../live/view";
import type { TimelineRecord } from "./record";

/** An entry reaches the database within a second of its change. */
const STORED_WITHIN_MS = 1200;
const REREAD_MS = 30_000;

/** Changes whenever a row's change makes an entry. */
export const statusKey = (row: Live) => [row.id, row.status, row.since, row.connected].join();

/** Reads a record again when `statuses` changes, and now and then. */
export function useTimelineRefresh(record: TimelineRecord, statuses: string | undefined): void {
  useEffect(() => {
    const reread = () => document.hidden || record.refresh();
    reread();
    const soon = setTimeout(reread, STORED_WITHIN_MS);
    const slowly = setInterval(reread, REREAD_MS);
    return () => {
      clearTimeout(soon);
      clearInterval(slowly);
    };
  }, [record, statuses, snapshots.value]);
}
