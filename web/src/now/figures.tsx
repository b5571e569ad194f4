import type { Live } from "../api/types";
import { changesPath, Link } from "../shell/router";
import { costOf } from "../text/cost";
import { plural } from "../text/format";
import { plain } from "../text/plain";
import { LinesChanged } from "../ui/lines-changed";

/** What a finished turn changed and how its tests went, and what the session has used. */
export function Figures({ row }: { row: Live }) {
  const turn = row.status === "done" ? row.last_turn : undefined;
  const cost = costOf(row);
  return (
    <p class="note figures">
      {turn && turn.files > 0 && (
        <Link href={`${changesPath(row.id)}?scope=turn`} title="Show the last turn’s changes">
          {plural(turn.files, "file")} <LinesChanged {...turn} />
        </Link>
      )}
      {turn?.tests && (
        <span
          class={turn.tests === "passed" ? "tag good" : "tag failed"}
          title={plain(turn.test_command ?? "")}
        >
          tests {turn.tests}
        </span>
      )}
      {cost && <span title="An estimate at API prices">{cost}</span>}
      {row.context_percent !== undefined && <span>{row.context_percent}% context</span>}
    </p>
  );
}
