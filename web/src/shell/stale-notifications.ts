import { computed, effect } from "@preact/signals";
import type { Live } from "../api/types";
import { live, liveRows, snapshots } from "../live/view";
import type { Payload } from "../worker/payload";
import { worker } from "./worker";

const stateOf = (row: Live) => (row.hint ? "runaway" : row.status);

/** The states in which a notification still has something to say. */
const HOLDS_WHILE: Record<
  Exclude<Payload["kind"], "test" | "limit" | "cost">,
  ReturnType<typeof stateOf>[]
> = {
  ask: ["blocked"],
  reminder: ["blocked"],
  finished: ["done"],
  failed: ["done"],
  runaway: ["runaway"],
  burst: ["blocked", "done", "runaway"],
  clear: [],
};

function holds({ kind, sessions }: Payload, rows: Live[]): boolean {
  if (kind === "test" || kind === "limit" || kind === "cost") return true;
  return rows.some((row) => sessions.includes(row.id) && HOLDS_WHILE[kind].includes(stateOf(row)));
}

// A daemon that has just started may not know yet who waits.
const settled = computed(() => live.value?.index.complete ?? false);

const statuses = computed(() => liveRows.value.map((row) => row.id + stateOf(row)).join());

/** Closes the notifications whose ask or result has gone, until the returned function is called. */
export function closeStaleNotifications(): () => void {
  return effect(() => {
    void [statuses.value, snapshots.value];
    if (settled.value) void closeNotifications((payload) => !holds(payload, liveRows.peek()));
  });
}

export async function closeNotifications(chosen: (payload: Payload) => boolean): Promise<void> {
  // Outside the installed app, iOS gives a worker no notifications.
  for (const shown of (await (await worker)?.getNotifications?.()) ?? []) {
    if (chosen(shown.data)) shown.close();
  }
}
