import "./now.css";
import { useState } from "preact/hooks";
import { Notice } from "../answer/notice";
import { SteadyButton } from "../answer/steady-button";
import { api } from "../api/client";
import type { Live } from "../api/types";
import { AwaySwitch } from "../away/switch";
import { lostAt } from "../live/clock";
import { outOfSight } from "../live/fleet";
import { byLongestWait, live } from "../live/view";
import { Link } from "../shell/router";
import { useViewName } from "../shell/tab";
import { plural } from "../text/format";
import { useCanAct } from "../ui/can-act";
import { onChosenMachine } from "../ui/filter";
import { Empty, Failure, Loading } from "../ui/states";
import { leftAt } from "./absence";
import { Machines } from "./machines";
import { LiveRow } from "./row";
import { SinceYouLeft } from "./since";

const SECTIONS: { name: string; status: Live["status"] }[] = [
  { name: "Needs you", status: "blocked" },
  { name: "Finished", status: "done" },
  { name: "Working", status: "working" },
  { name: "Idle", status: "idle" },
  { name: "Status unknown", status: "unknown" },
];

export function NowPage() {
  useViewName("");
  const canAct = useCanAct();
  const [failed, setFailed] = useState<{ doing: string; error: unknown; retry: () => void }>();
  if (!live.value) {
    if (lostAt.value === null) return <Loading what="your agents" />;
    return <Empty title="Waiting for the daemon">Your agents show here once it answers.</Empty>;
  }

  const rows = live.value.sessions.toSorted(byLongestWait);
  const shown = rows.filter(onChosenMachine);
  const act = (doing: string, send: () => Promise<unknown>) => {
    setFailed(undefined);
    send().catch((error) => setFailed({ doing, error, retry: () => act(doing, send) }));
  };
  const markSeen = (seen: Live[]) =>
    act("mark as seen", () => Promise.all(seen.map((row) => api.markSeen(row.id))));
  const dismiss = (row: Live) => act("dismiss it", () => api.dismiss(row.id));

  return (
    <div class={lostAt.value === null ? "now" : "now stale"}>
      <div class="page-head">
        <h1 aria-live="polite">{headline(rows)}</h1>
        {canAct && (
          <div class="actions now-actions">
            <AwaySwitch />
            <Link class="button" href="/new">
              New session
            </Link>
          </div>
        )}
      </div>
      {leftAt.value !== null && <SinceYouLeft key={leftAt.value} left={leftAt.value} rows={rows} />}
      <Machines rows={rows} />
      <Notice />
      {failed && <Failure {...failed} />}
      {rows.length === 0 && (
        <Empty title={outOfSight.value ? "No agent is known to run" : "No agent is running"}>
          Start one in any terminal, or with New session, and it shows up here. Run{" "}
          <code>whowaits setup</code> once, so that each can say when it waits. If one is missing,{" "}
          <Link href="/sources">Sources</Link> says why. Past sessions are in{" "}
          <Link href="/history">History</Link>.
        </Empty>
      )}
      {rows.length > 0 && shown.length === 0 && <Empty title="No agent is known to run there" />}
      {SECTIONS.map(({ name, status }) => {
        const members = shown.filter((row) => row.status === status);
        if (members.length === 0) return null;
        return (
          <section key={name} aria-label={name}>
            <div class="section-head">
              <h2>{name}</h2>
              <span class="count">{members.length}</span>
              {canAct && status === "done" && members.length > 1 && (
                <SteadyButton text onClick={() => markSeen(members)}>
                  Mark all seen
                </SteadyButton>
              )}
            </div>
            <ul class="card rows">
              {members.map((row) => (
                <LiveRow
                  key={row.id}
                  row={row}
                  onSeen={() => markSeen([row])}
                  onDismiss={() => dismiss(row)}
                />
              ))}
            </ul>
          </section>
        );
      })}
    </div>
  );
}

function headline(rows: Live[]): string {
  const blocked = rows.filter((row) => row.status === "blocked").length;
  const done = rows.filter((row) => row.status === "done").length;
  if (blocked > 0) return `${plural(blocked, "agent")} ${blocked === 1 ? "needs" : "need"} you`;
  if (done > 0) return `${plural(done, "result")} to look at`;
  if (outOfSight.value) return `Somebody may be waiting: ${outOfSight.value}`;
  if (lostAt.value !== null) return "Somebody may be waiting: the daemon is lost";
  return "Nobody is waiting on you";
}
