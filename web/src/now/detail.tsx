import type { ComponentChildren } from "preact";
import { machineWith } from "../live/fleet";
import { Ending } from "../text/ending";
import { moment } from "../text/format";
import { plain, prose, revealed } from "../text/plain";
import { Reset, resetOf } from "../ui/reset";
import { lookOf, statusName } from "../ui/status";
import { Terminal } from "../ui/terminal";
import type { Row } from "./sections";

/** A row's second line: the ask, how the reply ended, what it does, or a warning. */
export function Detail({ row }: { row: Row }) {
  if (row.snoozed_until) return <Line>Snoozed until {moment(row.snoozed_until)}</Line>;
  if (row.status === "blocked") {
    const command = row.ask?.action?.command;
    return (
      <Line>{revealed(command ? `Run ${command}` : row.ask?.summary || statusName(row))}</Line>
    );
  }
  if (row.status === "unknown" && machineWith(row.machine_id)?.reachable === false) {
    return <Line>{row.machine} is unreachable</Line>;
  }
  const failed = lookOf(row) === "failed";
  const words = row.status === "done" ? (row.last_words ?? "") : "";
  if (failed || resetOf(row) !== undefined) {
    return (
      <Line>
        {failed && <strong>{statusName(row)}. </strong>}
        <Reset row={row} />
        {prose(words)}
      </Line>
    );
  }
  if (words) {
    return (
      <p class="detail note">
        <Ending words={words} />
      </p>
    );
  }
  if (row.hint || row.shared_files) return null;
  if (row.status === "working" && row.doing) return <Line>{plain(row.doing)}</Line>;
  // Of an agent that only Herdr sees, the pane may be all that tells it from the next.
  if (row.terminal?.kind !== "herdr" || !row.connected) return null;
  return (
    <Line>
      <Terminal terminal={row.terminal} />
    </Line>
  );
}

const Line = ({ children }: { children: ComponentChildren }) => (
  <p class="detail note clip">{children}</p>
);
