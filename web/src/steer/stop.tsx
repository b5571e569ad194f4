import { useState } from "preact/hooks";
import { notice } from "../answer/notice";
import { acted } from "../answer/record";
import { SteadyButton, type SteadyProps } from "../answer/steady-button";
import { api } from "../api/client";
import { explain } from "../api/error";
import type { Live, Schemas } from "../api/types";
import { plain } from "../text/plain";

/** Ends a session's turn. Some agents stop only once their running tool has ended. */
export function Stop({ row, ...look }: { row: Live } & Pick<SteadyProps, "text" | "lowest">) {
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
    } catch (error) {
      setStopped(undefined);
      notice.value = { title: "Could not stop the turn:", text: explain(error) };
    }
  };
  return (
    <SteadyButton {...look} title="End this turn and keep the session" onClick={stop}>
      {stopped === turn ? "Stopping…" : "Stop"}
    </SteadyButton>
  );
}
