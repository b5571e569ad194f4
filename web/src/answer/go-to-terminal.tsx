import { control } from "../api/control";
import { explain } from "../api/error";
import type { Live } from "../api/types";
import { useCanAct } from "../ui/can-act";
import { notice } from "./notice";

/** Brings a session's tmux or Herdr pane to the front, on the daemon's machine. */
export function GoToTerminal({ row }: { row: Live }) {
  const canAct = useCanAct();
  const kind = row.terminal?.kind;
  if (!canAct || !row.connected || (kind !== "tmux" && kind !== "herdr")) return null;
  const go = () => {
    notice.value = null;
    control.focus(row.id).catch((error) => {
      notice.value = { title: "Could not go to the terminal:", text: explain(error) };
    });
  };
  return (
    <button type="button" class="text-button go" onClick={go}>
      Go to terminal
    </button>
  );
}
