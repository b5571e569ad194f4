import "./since.css";
import { useCallback, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Ending, Live } from "../api/types";
import { Link } from "../shell/router";
import { moment, project, titleOf } from "../text/format";
import { prose } from "../text/plain";
import { AgentMark } from "../ui/agent-mark";
import { TextButton } from "../ui/controls";
import { StatusIcon, statusName } from "../ui/status";
import { useRead } from "../ui/use-read";
import { absence, dismissAbsence } from "./absence";
import { howItVanished, tally, waited } from "./digest";
import { hrefOf } from "./selection";

/** Sums up an absence that began at `left`. With nothing to say, it shows nothing. */
export function SinceYouLeft({ left, rows }: { left: number; rows: Live[] }) {
  const span = absence.value?.span;
  const read = useCallback(async () => span && api.digest(span.since, span.until), [span]);
  const statuses = rows.map((row) => `${row.id} ${row.status}`).join();
  // A failed read is not reported: the rows below show the same sessions.
  const digest = useRead(read, { after: [statuses] }).value;
  const [open, setOpen] = useState(false);
  const counts = digest && tally(digest);
  if (!digest || !counts) return null;
  const endings = digest.failed.length + digest.vanished.length + digest.finished.length;
  return (
    <section class="card since" aria-label="Since you left">
      <header>
        <p>
          Since you left at {moment(left / 1000)}: <strong>{counts}.</strong>{" "}
          <span class="quiet">{waited(digest.waited)}</span>
        </p>
        {endings > 0 && (
          <TextButton aria-expanded={open} onClick={() => setOpen(!open)}>
            {open ? "Fold" : "Show who"}
          </TextButton>
        )}
        <TextButton onClick={dismissAbsence}>Got it</TextButton>
      </header>
      {open && endings > 0 && (
        <ul>
          {digest.failed.map((ending) => (
            <Ended key={ending.id} ending={ending} />
          ))}
          {digest.vanished.map((ending) => (
            <Ended key={ending.id} ending={ending} vanished />
          ))}
          {digest.finished.map((ending) => (
            <Ended key={ending.id} ending={ending} />
          ))}
          {digest.cut && <li class="quiet">Older endings are left out.</li>}
        </ul>
      )}
    </section>
  );
}

function Ended({ ending, vanished }: { ending: Ending; vanished?: boolean }) {
  const state = { status: "done", outcome: vanished ? "vanished" : ending.outcome } as const;
  const words = prose(ending.last_words ?? "") || statusName(state);
  return (
    <li>
      <StatusIcon state={state} />
      <p class="clip">
        <AgentMark client={ending.client} /> <Link href={hrefOf(ending.id)}>{titleOf(ending)}</Link>{" "}
        <span class="quiet">
          {project(ending.project || ending.directory)}
          {ending.branch && `/${ending.branch}`}
        </span>
      </p>
      <p class={vanished ? "words quiet" : "words quiet clip"}>
        {vanished ? howItVanished(ending) : words}
      </p>
      <time class="quiet">{moment(ending.ts)}</time>
    </li>
  );
}
