import { api } from "../api/client";
import type { Notifications } from "../api/types";
import { duration } from "../text/format";
import { Section } from "../ui/section";
import { Failure, Loading } from "../ui/states";
import { POLL, useRead } from "../ui/use-read";
import { ChannelRow } from "./channel";
import { Mutes } from "./mutes";
import { PushSwitch } from "./push-switch";
import { SendTest } from "./send-test";

const EVENTS = {
  ask: "needs an answer",
  finished: "finishes",
  failed: "fails",
  runaway: "may be running away",
};

export function NotificationSettings({ readOnly }: { readOnly: boolean }) {
  const { value, error, refresh } = useRead(api.notifications, POLL);
  return (
    <>
      <Section title="Notifications">
        {error !== undefined && <Failure doing="read the channels" error={error} retry={refresh} />}
        {!value && error === undefined && <Loading what="the channels" />}
        {value && (
          <ul class="card rows">
            <li class="setting note">{policy(value)}</li>
            <PushSwitch settings={value} readOnly={readOnly} onChange={refresh} />
            {value.channels.map((channel) => (
              <ChannelRow key={channel.name} channel={channel} linked={value.public_url !== ""} />
            ))}
            {!readOnly && <SendTest onDone={refresh} />}
          </ul>
        )}
      </Section>
      {value && <Mutes muted={value.muted} readOnly={readOnly} onChange={refresh} />}
    </>
  );
}

function policy({ events, grace_seconds, reminder_seconds }: Notifications): string {
  if (events.length === 0) return "The daemon's settings turn every notification off.";
  const when = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(
    events.map((event) => EVENTS[event]),
  );
  const grace = grace_seconds > 0 ? `, unless you get to it within ${duration(grace_seconds)}` : "";
  const reminder =
    reminder_seconds > 0 ? ` An open ask is sent again after ${duration(reminder_seconds)}.` : "";
  return `You are told when a session ${when}${grace}.${reminder}`;
}
