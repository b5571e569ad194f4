import { useMemo } from "preact/hooks";
import { canContinueAtOnce, openToContinue } from "../hosted/continuing";
import { groupWith } from "../organise/groups";
import { dateAndTime, plural, shortDay, timeOfDay, titleOf } from "../text/format";
import { plain } from "../text/plain";
import { AgentName } from "../ui/agent-mark";
import { useCanAct } from "../ui/can-act";
import { Button, TextButton } from "../ui/controls";
import { Place } from "../ui/place";
import { RowLink } from "../ui/row-link";
import { StatusIcon } from "../ui/status";
import { EditLink } from "./changed";
import type { Row } from "./list";

interface Props {
  row: Row;
  showDay: boolean;
  /** It must be the same function at every render. */
  organise: (row: Row) => void;
}

export function HistoryRow({ row, showDay, organise }: Props) {
  const group = groupWith(row.group)?.name;
  const canAct = useCanAct();
  // Every live change renders the list, which may hold thousands of unchanged rows.
  return useMemo(
    () => (
      <li class="row history-row" data-row={row.id}>
        <span class="name">
          {row.live && <StatusIcon state={row.live} />}
          <RowLink id={row.id} session={row} />
          {row.parent_id && <span class="tag">subagent</span>}
          {row.forked_from && <span class="tag">fork</span>}
          {row.pinned && row.connected && <span class="tag">pinned</span>}
          {group && <span class="tag group-tag clip">{plain(group)}</span>}
        </span>
        <Place
          machine={row.machine}
          directory={row.directory}
          project={row.project}
          branch={row.branch}
        />
        <span class="client quiet clip">
          <AgentName client={row.client} />
        </span>
        <span class="figures quiet">
          {row.calls > 0 && plural(row.calls, "call")}
          {row.errors > 0 && ` · ${plural(row.errors, "error")}`}
        </span>
        <time
          dateTime={new Date(row.last_seen * 1000).toISOString()}
          title={dateAndTime(row.last_seen)}
        >
          {showDay && <span class="day">{shortDay(row.last_seen)} </span>}
          <span class="hour">{timeOfDay(row.last_seen)}</span>
        </time>
        {canAct &&
          !row.archived &&
          canContinueAtOnce(row) &&
          !(row.live?.connected ?? row.connected) && (
            <TextButton onClick={() => openToContinue(row.id)}>Continue</TextButton>
          )}
        {canAct && (
          <Button
            subtle
            class="organise-row"
            aria-label={`Organise ${titleOf(row)}`}
            aria-haspopup="dialog"
            title="Organise"
            data-session={row.id}
            onClick={() => organise(row)}
          >
            <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
              <path d="M3 8h0M8 8h0M13 8h0" />
            </svg>
          </Button>
        )}
        <EditLink session={row} />
      </li>
    ),
    [row, showDay, canAct, group],
  );
}
