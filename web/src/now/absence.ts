import { computed, effect, signal } from "@preact/signals";
import { lostAt, toDaemonTime } from "../live/clock";
import { live } from "../live/view";
import { recall, remember } from "../ui/storage";

const VISIBLE_KEY = "whowaits.last-visible";
const ABSENCE_KEY = "whowaits.absence";

/** A glance at another window is not an absence. */
const SHORTEST_ABSENCE_MS = 120_000;
const STAMP_MS = 5000;

interface Absence {
  /** When it began, by the viewer's clock in milliseconds. */
  left: number;
  /** Its two ends by the daemon's clock, in seconds, once the daemon has answered. */
  span?: { since: number; until: number };
}

/** The viewer's latest absence, which every tab keeps until it is dismissed in one. */
export const absence = signal<Absence | null>(null);

export const leftAt = computed(() => absence.value?.left ?? null);

export const dismissAbsence = () => keep(null);

function keep(latest: Absence | null): void {
  remember(ABSENCE_KEY, latest && JSON.stringify(latest));
  absence.value = latest;
}

function readAbsence(): void {
  try {
    const stored = JSON.parse(recall(ABSENCE_KEY) ?? "null");
    absence.value = typeof stored?.left === "number" ? stored : null;
  } catch {
    absence.value = null;
  }
}

/** Notices absences from gaps in a stamp, which also catches a laptop that slept with us open. */
export function watchAbsence(): void {
  const stamp = () => {
    if (document.hidden) return;
    const last = Number(recall(VISIBLE_KEY));
    if (last > 0 && Date.now() - last >= SHORTEST_ABSENCE_MS) keep({ left: last });
    remember(VISIBLE_KEY, String(Date.now()));
  };
  readAbsence();
  addEventListener("storage", ({ key }) => key === ABSENCE_KEY && readAbsence());
  document.addEventListener("visibilitychange", stamp);
  setInterval(stamp, STAMP_MS);
  stamp();

  effect(() => {
    if (!absence.value || absence.value.span || !live.value || lostAt.value !== null) return;
    const { left } = absence.value;
    keep({ left, span: { since: toDaemonTime(left), until: toDaemonTime(Date.now()) } });
  });
}
