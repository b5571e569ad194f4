import { computed } from "@preact/signals";
import { useState } from "preact/hooks";
import { get } from "../api/client";
import type { Schemas } from "../api/types";
import { now } from "../live/clock";
import { live, liveRows } from "../live/view";
import { dollars, project, timeZone } from "../text/format";
import { clientLabel } from "../text/names";
import { plain } from "../text/plain";
import { onDemand } from "../ui/on-demand";
import { useRead } from "../ui/use-read";

const Details = onDemand(async () => (await import("./usage-details")).UsageDetails);

/** From this percentage on, a window is marked. */
export const NEARLY_FULL = 90;

const read = () => get<Schemas["Limits"]>("/api/limits", { tz: timeZone() });
const lastTurn = computed(() => Math.max(0, ...liveRows.value.map((row) => row.updated_at ?? 0)));
const indexed = computed(() => live.value?.index.complete);

/** Gives the whole percent used of a window, unless that has reset, which it may have since it was read. */
export function usedOf({ used_percent, resets_at = Infinity }: Schemas["Window"]) {
  return used_percent !== undefined && resets_at > now.value ? Math.floor(used_percent) : undefined;
}

/** Gives each account's fullest window, the fullest first. */
function fullest(limits: Schemas["Limit"][]) {
  const all = limits.flatMap(({ client, folder = "", pool = "", windows }) =>
    windows.flatMap((window) => {
      const used = usedOf(window);
      const name = [clientLabel(client), folder && `(${project(folder)})`, pool, window.label];
      const text = plain(name.filter(Boolean).join(" "));
      return used === undefined ? [] : [{ account: client + folder, text, used }];
    }),
  );
  all.sort((a, b) => b.used - a.used);
  return all.filter((one) => one === all.find(({ account }) => account === one.account));
}

function todayOf({ cost_usd, unpriced_tokens }: Schemas["Today"]): string {
  if (cost_usd === undefined) return unpriced_tokens ? "Today unpriced" : "No usage today";
  return `Today ${dollars(cost_usd)}${unpriced_tokens ? "+" : ""}`;
}

/** Today's cost and the usage windows, in a line that opens their details. */
export function Usage() {
  const [open, setOpen] = useState(false);
  const state = useRead(read, { everyMs: 15_000, after: [lastTurn.value, indexed.value, open] });
  const { value, error } = state;
  return (
    <div class="usage-line">
      <button type="button" aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {value && error === undefined ? (
          <>
            {todayOf(value.today)}
            {fullest(value.limits).map(({ account, text, used }) => (
              <span key={account}>
                {` · ${text}: `}
                {used >= NEARLY_FULL ? <strong>{used}%</strong> : `${used}%`}
              </span>
            ))}
          </>
        ) : (
          "Usage"
        )}
      </button>
      {open && <Details {...state} onClose={() => setOpen(false)} />}
    </div>
  );
}
