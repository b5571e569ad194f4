import "./tabs.css";
import type { Live } from "../api/types";
import { address, changesPath, Link, screenPath, sessionPath } from "../shell/router";
import { useCanAct } from "../ui/can-act";

/** Leads between the views of one session. */
export function Tabs({ id, row }: { id: string; row: Live | undefined }) {
  const canAct = useCanAct();
  const view = address.value.pathname.split("/")[3];
  return (
    <nav class="session-tabs" aria-label="Session">
      <Link href={sessionPath(id)} current={!view}>
        Conversation
      </Link>
      <Link href={changesPath(id)} current={view === "changes"}>
        Changes
      </Link>
      {(view === "screen" || (canAct && row?.can.includes("screen"))) && (
        <Link href={screenPath(id)} current={view === "screen"}>
          Screen
        </Link>
      )}
    </nav>
  );
}
