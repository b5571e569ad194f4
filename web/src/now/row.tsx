import { useState } from "preact/hooks";
import { Asks } from "../answer/asks";
import { Reply } from "../answer/reply";
import type { Live } from "../api/types";
import { machineWith } from "../live/fleet";
import { clientLabel } from "../text/names";
import { plain, prose } from "../text/plain";
import { useCanAct } from "../ui/can-act";
import { TextButton } from "../ui/controls";
import { Place } from "../ui/place";
import { Reset, resetOf } from "../ui/reset";
import { RowLink } from "../ui/row-link";
import { Elapsed, lookOf, StatusIcon, statusName } from "../ui/status";
import { Terminal } from "../ui/terminal";

export function LiveRow(props: { row: Live; onSeen: () => void; onDismiss: () => void }) {
  const { row } = props;
  const canAct = useCanAct();
  const [replying, setReplying] = useState(false);
  const facts = [clientLabel(row.client), !row.connected && "exited"];
  return (
    <li class={`row live-row ${lookOf(row)}`}>
      <StatusIcon state={row} />
      <Elapsed since={row.since} watched_since={row.watched_since} />
      <RowLink id={row.id} session={row} />
      <div class="origin">
        <Place machine={row.machine} directory={row.directory} branch={row.branch} />
        <span class="quiet client clip">{facts.filter(Boolean).join(" · ")}</span>
      </div>
      <Detail row={row} />
      {row.status === "done" && canAct && (
        <div class="row-actions">
          {row.can_reply && (
            <TextButton aria-expanded={replying} onClick={() => setReplying(!replying)}>
              Reply
            </TextButton>
          )}
          <TextButton onClick={props.onSeen}>Mark seen</TextButton>
        </div>
      )}
      {row.can_dismiss && canAct && (
        <div class="row-actions dismiss">
          <TextButton title="Hide it until its session speaks again" onClick={props.onDismiss}>
            Dismiss
          </TextButton>
        </div>
      )}
      {replying && <Reply row={row} autofocus />}
    </li>
  );
}

function Detail({ row }: { row: Live }) {
  if (row.status === "blocked") return <Asks row={row} />;
  if (row.status === "unknown" && machineWith(row.machine_id)?.reachable === false) {
    return <p class="detail note clip">{row.machine} is unreachable</p>;
  }
  if (row.status === "working" && row.doing) {
    return <p class="detail note doing clip">{plain(row.doing)}</p>;
  }
  const failed = lookOf(row) === "failed";
  const words = row.status === "done" ? prose(row.last_words ?? "") : "";
  if (failed || words || resetOf(row) !== undefined) {
    return (
      <p class="detail note last-words">
        {failed && <strong>{statusName(row)}. </strong>}
        <Reset row={row} />
        {words}
      </p>
    );
  }
  // Of an agent that only Herdr sees, the pane may be all that tells it from the next.
  if (row.terminal?.kind !== "herdr" || !row.connected) return null;
  return (
    <p class="detail note clip">
      <Terminal terminal={row.terminal} />
    </p>
  );
}
