import { useCallback, useRef } from "preact/hooks";
import { api } from "../api/client";
import type { LogEntry, LogPage } from "../api/types";
import { Link, sessionPath } from "../shell/router";
import { moment } from "../text/format";
import { plain } from "../text/plain";
import { Button } from "../ui/controls";
import { Section } from "../ui/section";
import { Failure, Loading } from "../ui/states";
import { POLL, useRead } from "../ui/use-read";
import { CHANNELS } from "./names";

const STEP = 20;

const RESULTS: Record<LogEntry["result"], { label: string; look: string }> = {
  sent: { label: "Sent", look: "tag good" },
  skipped: { label: "Not sent", look: "tag" },
  failed: { label: "Failed", look: "tag failed" },
  cleared: { label: "Cleared", look: "tag" },
};

/** Lists why each notification was or was not sent, newest first. */
export function Log() {
  const wanted = useRef(STEP);
  const { value, error, refresh } = useRead(
    useCallback(() => newest(wanted.current), []),
    POLL,
  );
  const showOlder = () => {
    wanted.current += STEP;
    refresh();
  };
  return (
    <Section title="Notification log">
      {error !== undefined && <Failure doing="read the log" error={error} retry={refresh} />}
      {!value && error === undefined && <Loading what="the log" />}
      {value && (
        <ul class="card rows">
          {value.entries.length === 0 && (
            <li class="setting quiet">
              Nothing yet. Each one that is sent or held back shows here.
            </li>
          )}
          {value.entries.map((entry) => (
            <Entry key={entry.id} entry={entry} />
          ))}
        </ul>
      )}
      {value?.next && (
        <Button class="more" onClick={showOlder}>
          Show older
        </Button>
      )}
    </Section>
  );
}

/** Reads from the top each time, so that new entries leave no gap above the older ones. */
async function newest(wanted: number): Promise<LogPage> {
  const page = await api.notifyLog({ limit: wanted });
  while (page.next && page.entries.length < wanted) {
    const older = await api.notifyLog({ limit: wanted - page.entries.length, before: page.next });
    page.entries.push(...older.entries);
    page.next = older.next;
  }
  return page;
}

function Entry({ entry }: { entry: LogEntry }) {
  const { label, look } = RESULTS[entry.result];
  const title = entry.kind === "test" ? "Test" : plain(entry.title);
  const where =
    entry.channel && [CHANNELS[entry.channel], entry.target].filter(Boolean).join(" to ");
  return (
    <li class="setting">
      <div>
        {entry.session_id ? <Link href={sessionPath(entry.session_id)}>{title}</Link> : title}
        <p class="note clip">{plain(entry.body)}</p>
        <p class="why">{plain([where, entry.reason].filter(Boolean).join(": "))}</p>
      </div>
      <div class="outcome">
        <span class={look}>{label}</span>
        <time class="note">{moment(entry.ts)}</time>
      </div>
    </li>
  );
}
