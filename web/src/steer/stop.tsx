import { useState } from "preact/hooks";
import { notice } from "../answer/notice";
import { acted } from "../answer/record";
import { SteadyButton, type SteadyProps } from "../answer/steady-button";
import { api } from "../api/client";
import { explain } from "../api/error";
import type { Live, Schemas } from "../api/types";
import { useCommands } from "../keys/commands";
import { KeyHint } from "../keys/hint";
import { chooseNextWaiting } from "../now/selection";
import { plain } from "../text/plain";

interface Props extends Pick<SteadyProps, "text" | "lowest"> {
  row: Live;
  /** It takes the key x, and moves on to the next waiting session once it has acted. */
  keyed?: boolean;
}

/** Ends a session's turn. Some agents stop only once their running tool has ended. */
export function Stop({ row, keyed, ...look }: Props) {
  const turn = `${row.since} ${row.updated_at}`;
  const [stopped, setStopped] = useState<string>();
  const stop = async () => {
    setStopped(turn);
    notice.value = null;
    try {
      const response = await api.stop(row.id);
      if (response.status === 202) {
        const { note }: Schemas["PendingStop"] = await response.json();
        notice.value = { title: "Stopping.", text: plain(note), calm: true };
      }
      acted.value++;
      if (keyed) chooseNextWaiting(row.id);
    } catch (error) {
      setStopped(undefined);
      notice.value = { title: "Could not stop the turn:", text: explain(error) };
    }
  };
  useCommands(keyed && { name: "Stop", keys: ["x"], target: `${row.id} ${row.since}`, run: stop });
  return (
    <SteadyButton {...look} title="End this turn and keep the session" onClick={stop}>
      {stopped === turn ? "Stopping…" : "Stop"}
      {keyed && <KeyHint of="x" />}
    </SteadyButton>
  );
}
