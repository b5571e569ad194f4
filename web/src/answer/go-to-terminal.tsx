import { api } from "../api/client";
import { explain } from "../api/error";
import type { Live } from "../api/types";
import { useCanAct } from "../ui/can-act";
import { TextButton } from "../ui/controls";
import { notice } from "./notice";

/** Brings a session's tmux or Herdr pane to the front, on the daemon's machine. */
export function GoToTerminal({ row }: { row: Live; keyed?: boolean }) {
  const canAct = useCanAct();
  if (!canAct || !row.can.includes("focus")) return null;
  const go = () => {
    notice.value = null;
    api.focus(row.id).catch((error) => {
      notice.value = { title: "Could not go to the terminal:", text: explain(error) };
    });
  };
  return (
    <TextButton class="go" onClick={go}>
      Go to terminal
    </TextButton>
  );
}
