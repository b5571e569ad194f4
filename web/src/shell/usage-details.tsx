import "./usage-details.css";
import type { Schemas } from "../api/types";
import { now } from "../live/clock";
import { live } from "../live/view";
import { compact, dollars, duration, moment } from "../text/format";
import { clientLabel } from "../text/names";
import { plain } from "../text/plain";
import { AgentMark } from "../ui/agent-mark";
import { Dialog } from "../ui/dialog";
import { Failure, Loading } from "../ui/states";
import { NEARLY_FULL, usedOf } from "./usage";

interface Props {
  value?: Schemas["Limits"];
  error?: unknown;
  refresh: () => void;
  onClose: () => void;
}

export function UsageDetails({ value, error, refresh, onClose }: Props) {
  return (
    <Dialog title="Cost and limits" onClose={onClose}>
      {error !== undefined && <Failure doing="load the usage" error={error} retry={refresh} />}
      {!value && error === undefined && <Loading what="the usage" />}
      {value && <Today {...value.today} />}
      {value?.limits.map((limit) => (
        <Limit key={[limit.client, limit.folder, limit.pool, limit.machine_id].join()} {...limit} />
      ))}
      {value?.limits.length === 0 && (
        <p class="note">
          No agent has told of a usage window yet. Only a subscription has them, and some agents
          need <code>whowaits setup --status-line</code>.
        </p>
      )}
    </Dialog>
  );
}

function Today({ cost_usd, unpriced_tokens }: Schemas["Today"]) {
  const none = unpriced_tokens ? "unpriced" : "no usage";
  return (
    <section class="allowance">
      <h3>Today: {cost_usd === undefined ? none : dollars(cost_usd)}</h3>
      <p class="note">
        An estimate at API prices.
        {unpriced_tokens ? ` It leaves out ${compact(unpriced_tokens)} unpriced tokens.` : ""}
      </p>
    </section>
  );
}

function Limit({ client, folder, pool, machine, read_at, windows }: Schemas["Limit"]) {
  const several = (live.value?.fleet?.machines.length ?? 0) > 1;
  const name = [clientLabel(client), pool, folder && `in ${folder}`, several && `on ${machine}`];
  const age = now.value - read_at;
  return (
    <section class="allowance">
      <h3>
        <AgentMark client={client} decorative /> {plain(name.filter(Boolean).join(" "))}
      </h3>
      <p class="note">Read {age < 60 ? "just now" : `${roughly(age)} ago`}</p>
      {windows.map((window, i) => (
        <Window key={i} {...window} />
      ))}
    </section>
  );
}

function Window(window: Schemas["Window"]) {
  const { resets_at } = window;
  const label = window.label || "Limit";
  const used = usedOf(window);
  if (used === undefined) {
    return (
      <div class="usage-window">
        <span>{label}</span>
        <span class="quiet">
          {resets_at ? `Reset at ${moment(resets_at)}` : "May have reset since"}
        </span>
      </div>
    );
  }
  return (
    <div class={used >= NEARLY_FULL ? "usage-window nearly-full" : "usage-window"}>
      <span>{label}</span>
      <progress max={100} value={used} aria-label={`${label} used`} />
      <span>{used}%</span>
      {resets_at && (
        <span class="note">
          Resets at {moment(resets_at)}, in {roughly(resets_at - now.value)}
        </span>
      )}
    </div>
  );
}

/** Leaves out the seconds of a minute or more, so that the text stands still. */
const roughly = (seconds: number) => duration(seconds).replace(/ \d+s$/, "");
