import { useEffect } from "preact/hooks";
import type { Live } from "../api/types";
import { KeyHint } from "../keys/hint";
import { toDaemonTime } from "../live/clock";
import { timeOfDay, titleOf } from "../text/format";
import { Button } from "../ui/controls";
import { Dialog } from "../ui/dialog";
import { snooze, snoozing, stateOf } from "./actions";
import { listedRows } from "./rows";

const HOUR_MS = 3_600_000;

/** Each choice, with its end by the viewer's clock. */
function choices(): [string, number][] {
  const morning = new Date();
  // Who snoozes after midnight means the morning that is coming.
  const tomorrow = morning.getHours() >= 5;
  morning.setDate(morning.getDate() + Number(tomorrow));
  return [
    ["15 minutes", Date.now() + HOUR_MS / 4],
    ["1 hour", Date.now() + HOUR_MS],
    ["4 hours", Date.now() + 4 * HOUR_MS],
    [tomorrow ? "Tomorrow morning" : "This morning", morning.setHours(9, 0, 0, 0)],
  ];
}

/** Asks how long to snooze a row. It closes if the row comes to show something else. */
export function SnoozeDialog({ row }: { row: Live }) {
  const close = () => {
    snoozing.value = undefined;
  };
  const changed = !listedRows.value.some((other) => stateOf(other) === stateOf(row));
  useEffect(() => {
    if (changed) close();
  }, [changed]);
  const pick = (index: number) => {
    const [, until] = choices()[index] ?? [];
    if (until === undefined) return;
    close();
    void snooze(row, toDaemonTime(until));
  };
  return (
    <Dialog title="Snooze" class="snooze" onClose={close}>
      <p class="clip">{titleOf(row)}</p>
      <fieldset
        class="stack"
        aria-label="For how long"
        onKeyDown={({ key }) => pick(Number(key) - 1)}
      >
        {choices().map(([label, until], i) => (
          <Button key={label} autofocus={i === 0} onClick={() => pick(i)}>
            {label}
            <time class="quiet">{timeOfDay(until / 1000)}</time>
            <KeyHint of={String(i + 1)} />
          </Button>
        ))}
      </fieldset>
      <p class="note">It comes back sooner if it has a new status or ask.</p>
    </Dialog>
  );
}
