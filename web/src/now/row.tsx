import { useState } from "preact/hooks";
import { Asks } from "../answer/asks";
import { SteadyButton } from "../answer/steady-button";
import type { Live } from "../api/types";
import { machineWith } from "../live/fleet";
import { Composer } from "../steer/composer";
import { ContinueAt } from "../steer/continue-at";
import { Hint } from "../steer/hint";
import { Stop } from "../steer/stop";
import { clientLabel } from "../text/names";
import { plain, prose } from "../text/plain";
import { useCanAct } from "../ui/can-act";
import { TextButton } from "../ui/controls";
import { Place } from "../ui/place";
import { Reset, resetOf } from "../ui/reset";
import { RowLink } from "../ui/row-link";
import { Elapsed, lookOf, StatusIcon, statusName } from "../ui/status";
import { Terminal } from "../ui/terminal";
import { Figures } from "./figures";

export function LiveRow(props: { row: Live; onSeen: () => void; onDismiss: () => void }) {
  const { row } = props;
  const canAct = useCanAct();
  const [replying, setReplying] = useState(false);
  const held = row.queue_held ?? 0;
  const queued = (row.queue?.length ?? 0) - held;
  const facts = [
    queued > 0 && `${queued} queued`,
    held > 0 && `${held} held`,
    clientLabel(row.client),
    !row.connected && "exited",
  ];
  const done = row.status === "done";
  const stops = row.status === "working" && row.can.includes("stop");
  return (
    <li class={`row live-row ${lookOf(row)}`}>
      <StatusIcon state={row} />
      <Elapsed since={row.since} watched_since={row.watched_since} />
      <RowLink id={row.id} session={row} />
      <div class="origin">
        <Place
          machine={row.machine}
          project={row.project}
          directory={row.directory}
          branch={row.branch}
        />
        <span class="quiet client clip">{facts.filter(Boolean).join(" · ")}</span>
      </div>
      <Figures row={row} />
      <Detail row={row} />
      <Hint row={row} />
      <ContinueAt row={row} />
      {canAct && (done || stops || row.can_dismiss) && (
        <div class="row-actions">
          {done && (row.can.includes("reply") || row.why_not?.reply) && (
            <TextButton aria-expanded={replying} onClick={() => setReplying(!replying)}>
              Reply
            </TextButton>
          )}
          {done && (
            <SteadyButton text onClick={props.onSeen}>
              Mark seen
            </SteadyButton>
          )}
          {row.can_dismiss && (
            <SteadyButton
              text
              title="Hide it until its session speaks again"
              onClick={props.onDismiss}
            >
              Dismiss
            </SteadyButton>
          )}
          {stops && <Stop row={row} text />}
        </div>
      )}
      {replying && <Composer row={row} autofocus />}
    </li>
  );
}

function Detail({ row }: { row: Live }) {
  if (row.status === "blocked") return <Asks row={row} />;
  if (row.status === "unknown" && machineWith(row.machine_id)?.reachable === false) {
    return <p class="detail note clip">{row.machine} is unreachable</p>;
  }
  // Between two calls the line stays, or each call would move the Stop of every row below.
  if (row.status === "working" && (row.doing || row.terminal?.kind !== "herdr")) {
    return <p class="detail note doing clip">{plain(row.doing ?? "")}</p>;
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
