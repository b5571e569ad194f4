import { api } from "../api/client";
import type { Hiding, Retention } from "../api/types";
import { dateAndTime, plural } from "../text/format";
import { plain } from "../text/plain";
import { Section } from "../ui/section";
import { Failure, Loading } from "../ui/states";
import { POLL, useRead } from "../ui/use-read";
import { onlyCopies } from "./hiding";

/** Shows the retention period and the excluded folders that are in force, and what they hide. */
export function RetentionSettings() {
  const { value, error, refresh } = useRead(api.retention, POLL);
  return (
    <Section title="What History keeps">
      {value && <InForce {...value} />}
      {!value && error === undefined && <Loading what="these settings" />}
      {!value && error !== undefined && (
        <Failure doing="load these settings" error={error} retry={refresh} />
      )}
    </Section>
  );
}

function InForce({ retention_days: days, exclude, settings_file: file, hidden }: Retention) {
  return (
    <ul class="card rows">
      <li class="setting">
        <div>
          <strong>Retention period</strong>
          <span class="note">
            {days === null
              ? "No session is removed for its age."
              : "Counted from a session’s last activity. Pinned and running sessions stay."}
          </span>
        </div>
        <span>{days === null ? "Forever" : plural(days, "day")}</span>
      </li>
      <li class="setting">
        <div>
          <strong>Folders never indexed</strong>
          {exclude.map((folder) => (
            <code key={folder} class="note">
              {plain(folder)}
            </code>
          ))}
        </div>
        {exclude.length === 0 && <span>None</span>}
      </li>
      {hidden?.by.map((hiding) => (
        <Hidden key={hiding.folder ?? ""} {...hiding} />
      ))}
      <li class="setting">
        <div>
          <span class="note">
            To change them, set <code>retention_days</code> and <code>exclude</code> in this file,
            and restart whowaits. A flag or variable of the same name outranks it. What a change
            covers is hidden for 7 days, and comes back if you undo it. Then it is destroyed.
          </span>
          <code class="note">{plain(file)}</code>
        </div>
      </li>
    </ul>
  );
}

function Hidden(hiding: Hiding) {
  return (
    <li class="setting">
      <div>
        <strong>
          Hidden by <code>{hiding.setting}</code>
        </strong>
        {hiding.folder && <code class="note">{plain(hiding.folder)}</code>}
        <span class="note problem">
          To be destroyed from {dateAndTime(hiding.destroy_at)}. {onlyCopies(hiding)}
        </span>
        <span class="note">
          <code>whowaits prune</code> lists them, and with <code>--yes</code> destroys them now.
        </span>
      </div>
      <span>{plural(hiding.sessions, "session")}</span>
    </li>
  );
}
