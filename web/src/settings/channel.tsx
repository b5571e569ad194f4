import type { Channel } from "../api/types";
import { moment } from "../text/format";
import { plain } from "../text/plain";
import { CHANNELS } from "./names";

/** Says where a channel sends, and how its latest delivery went. */
export function ChannelRow({ channel, linked }: { channel: Channel; linked: boolean }) {
  const { name, targets, last_at, error } = channel;
  const on = targets.length > 0;
  return (
    <li class="setting">
      <div>
        <strong>{CHANNELS[name]}</strong>
        {on ? (
          <p class="note">
            To {plain(targets.join(", "))}.
            {last_at && ` Last ${error ? "tried" : "sent"} ${moment(last_at)}.`}
            {!linked && name !== "push" && " Messages have no link, since no public URL is set."}
          </p>
        ) : (
          <p class="note">
            {name === "push" ? (
              "No device has turned it on."
            ) : (
              <>
                Set <code>{name}_url</code> in the daemon's settings file, and restart it.
              </>
            )}
          </p>
        )}
        {error && <p class="note problem">{plain(error)}</p>}
      </div>
      {on && error ? (
        <span class="tag failed">Failing</span>
      ) : (
        <span class={on ? "tag good" : "tag"}>{on ? "On" : "Not set up"}</span>
      )}
    </li>
  );
}
