import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Asks } from "../answer/asks";
import { offers } from "../keys/commands";
import { now } from "../live/clock";
import { prefetch } from "../session/pane";
import { Link } from "../shell/router";
import { wide } from "../shell/wide";
import { Composer } from "../steer/composer";
import { ContinueAt } from "../steer/continue-at";
import { Hint } from "../steer/hint";
import { Stop } from "../steer/stop";
import { duration, moment, plural, titleOf } from "../text/format";
import { reporterOf } from "../text/names";
import { AgentMark } from "../ui/agent-mark";
import { useCanAct } from "../ui/can-act";
import { classes, TextButton } from "../ui/controls";
import { LinesChanged } from "../ui/lines-changed";
import { Place } from "../ui/place";
import { lookOf, StatusIcon } from "../ui/status";
import { askSnooze, dismiss, markSeen, wake } from "./actions";
import { Detail } from "./detail";
import { Figures } from "./figures";
import { canSnooze, type Row } from "./sections";
import { choose, hrefOf } from "./selection";

/** Beside a pane a row is two lines. Without one, it also has its ask and its forms. */
export function LiveRow({ row, chosen }: { row: Row; chosen: boolean }) {
  const item = useRef<HTMLLIElement>(null);
  const [replying, setReplying] = useState(false);
  useLayoutEffect(() => {
    if (chosen) item.current?.scrollIntoView({ block: "nearest" });
  }, [chosen]);
  const hasForms = !wide.value && !row.snoozed_until;
  const asks = hasForms && row.status === "blocked";
  const turn = row.status === "done" && row.last_turn;
  const reporter = reporterOf(row);
  const reply = () => (wide.value ? replyInPane(row.id) : setReplying(!replying));
  return (
    <li
      ref={item}
      onPointerEnter={() => prefetch(row.id)}
      class={classes("row live-row", lookOf(row), chosen && "chosen", row.seen && "seen")}
    >
      <StatusIcon state={row} />
      <Wait row={row} />
      <div class="heading">
        <span class="origin">
          <AgentMark client={row.client} />
          <Place {...row} branch={shortBranch(row)} />
        </span>
        <Link
          class="row-link clip"
          href={hrefOf(row.id)}
          title={[titleOf(row), row.directory, row.branch].filter(Boolean).join("\n")}
          current={chosen}
          onFollow={() => choose(row.id)}
        >
          {titleOf(row)}
          {reporter && <span class="quiet"> · {reporter}</span>}
        </Link>
        {turn && turn.files > 0 && (
          <span class="changed" title={plural(turn.files, "file")}>
            <LinesChanged {...turn} />
          </span>
        )}
      </div>
      <div class="second-line">
        {asks ? <Asks row={row} /> : <Detail row={row} />}
        <Hint row={row} />
        <Figures row={row} />
        <Actions row={row} replying={wide.value ? undefined : replying} onReply={reply} />
      </div>
      {hasForms && <ContinueAt row={row} />}
      {hasForms && replying && <Composer row={row} autofocus />}
    </li>
  );
}

/** The part of a branch's name that tells it from others: "cart" of "feature/cart", and none of "main". */
function shortBranch({ branch }: Row): string | undefined {
  return branch === "main" || branch === "master" ? undefined : branch?.split("/").at(-1);
}

/** How long the status has lasted, in its largest unit. */
function Wait({ row: { since, watched_since } }: { row: Row }) {
  const start = since ?? watched_since;
  if (start === undefined) return null;
  const exact = since !== undefined;
  return (
    <span class="elapsed" title={`Since ${exact ? "" : "before "}${moment(start)}`}>
      {!exact && "≥"}
      {duration(now.value - start).split(" ")[0]}
    </span>
  );
}

function Actions(props: { row: Row; replying: boolean | undefined; onReply: () => void }) {
  const { row } = props;
  const canAct = useCanAct();
  const result = row.status === "done" && !row.snoozed_until;
  const changes = `${hrefOf(row.id, "changes")}${wide.value ? "&" : "?"}scope=turn`;
  return (
    <div class="row-actions">
      {result && canAct && (row.can.includes("reply") || props.replying) && (
        <TextButton class="lead" aria-expanded={props.replying} onClick={props.onReply}>
          Reply
        </TextButton>
      )}
      {result && Boolean(row.last_turn?.files) && (
        <Link
          class="text-button lead"
          href={changes}
          onFollow={() => choose(row.id, { href: changes })}
          title="Show the last turn’s changes"
        >
          Changes
        </Link>
      )}
      {canAct && (
        <>
          {result && !row.seen && <TextButton onClick={() => markSeen(row)}>Mark seen</TextButton>}
          {canSnooze(row) && <TextButton onClick={() => askSnooze(row)}>Snooze</TextButton>}
          {row.snoozed_until && <TextButton onClick={() => wake(row)}>Wake</TextButton>}
          {row.can_dismiss && (
            <TextButton title="Hide it until its session speaks again" onClick={() => dismiss(row)}>
              Dismiss
            </TextButton>
          )}
          {!wide.value && row.status === "working" && row.can.includes("stop") && (
            <Stop row={row} text />
          )}
        </>
      )}
    </div>
  );
}

/** Shows a session, and then does what its reply key does. */
function replyInPane(id: string): void {
  choose(id);
  requestAnimationFrame(() =>
    offers.value.findLast(({ command }) => command.keys?.includes("r"))?.command.run(),
  );
}
