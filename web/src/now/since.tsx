import "./since.css";
import { useCallback, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Ending, Live } from "../api/types";
import { toDaemonTime } from "../live/clock";
import { Link, sessionPath } from "../shell/router";
import { moment, project, titleOf } from "../text/format";
import { prose } from "../text/plain";
import { TextButton } from "../ui/controls";
import { StatusIcon, statusName } from "../ui/status";
import { useRead } from "../ui/use-read";
import { leftAt } from "./absence";
import { howItVanished, tally, waited } from "./digest";

/** Sums up an absence that began at `left`. With nothing to say, it shows nothing. */
export function SinceYouLeft({ left, rows }: { left: number; rows: Live[] }) {
  const read = useCallback(() => api.digest(toDaemonTime(left)), [left]);
  const statuses = rows.map((row) => `${row.id} ${row.status}`).join();
  // A failed read is not reported: the rows below show the same sessions.
  const digest = useRead(read, { after: [statuses] }).value;
  // Folded while somebody waits, so that their ask stays on a phone's first screen.
  const [open, setOpen] = useState(() => !rows.some((row) => row.status === "blocked"));
  const counts = digest && tally(digest);
  if (!digest || !counts) return null;
  const endings = digest.failed.length + digest.vanished.length + digest.finished.length;
  const dismiss = () => {
    leftAt.value = null;
  };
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
        <TextButton onClick={dismiss}>Got it</TextButton>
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
        <Link href={sessionPath(ending.id)}>{titleOf(ending)}</Link>{" "}
        <span class="quiet">
          {project(ending.project || ending.directory)}
          {ending.branch && ` · ${ending.branch}`}
        </span>
      </p>
      <p class={vanished ? "words quiet" : "words quiet clip"}>
        {vanished ? howItVanished(ending) : words}
      </p>
      <time class="quiet">{moment(ending.ts)}</time>
    </li>
  );
}
