import { useCallback } from "preact/hooks";
import { Asks } from "../answer/asks";
import type { Live } from "../api/types";
import { countChanges } from "../changes/counts";
import { Link } from "../shell/router";
import { ContinueAt } from "../steer/continue-at";
import { Hint } from "../steer/hint";
import { plural } from "../text/format";
import { plain } from "../text/plain";
import { LinesChanged } from "../ui/lines-changed";
import { Reset } from "../ui/reset";
import { Elapsed, lookOf, StatusIcon, statusName } from "../ui/status";
import { useRead } from "../ui/use-read";
import { useViewHref } from "./view";

/** Tells what the session is doing at this moment. */
export function CurrentStatus({ row }: { row: Live }) {
  return (
    <section class={`current-status ${lookOf(row)}`} aria-label="Status">
      <StatusIcon state={row} />
      {row.status === "blocked" ? (
        <Asks row={row} keyed />
      ) : (
        <p class={row.status === "working" ? "clip" : undefined}>
          <strong>{statusName(row)}</strong>{" "}
          {row.status === "working" && <span class="quiet">{plain(row.doing ?? "")}</span>}
          <Reset row={row} />
          {row.status !== "working" && <ToChanges row={row} />}
        </p>
      )}
      <Elapsed since={row.since} watched_since={row.watched_since} />
      <Hint row={row} />
      <ContinueAt row={row} />
    </section>
  );
}

/** Leads to what the last turn edited. A row tells of that only until it has been seen. */
function ToChanges({ row }: { row: Live }) {
  const url = new URL(useViewHref(row.id, "changes"), location.href);
  url.searchParams.set("scope", "turn");
  const read = useCallback(() => countChanges(row.id, "turn"), [row.id]);
  const turn = useRead(read, { after: [row.stored] }).value ?? row.last_turn;
  if (!turn?.files) return null;
  return (
    <Link class="to-changes" href={url.pathname + url.search} title="Show the last turn’s changes">
      Review {plural(turn.files, "file")} <LinesChanged {...turn} />
    </Link>
  );
}
