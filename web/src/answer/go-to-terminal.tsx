import { api } from "../api/client";
import { explain } from "../api/error";
import type { Live } from "../api/types";
import { useCommands } from "../keys/commands";
import { KeyHint } from "../keys/hint";
import { useCanAct } from "../ui/can-act";
import { Button } from "../ui/controls";
import { notice } from "./notice";

/** Brings a session's tmux or Herdr pane to the front, on its machine. If `keyed`, so does a key. */
export function GoToTerminal({ row, keyed }: { row: Live; keyed?: boolean }) {
  const can = useCanAct() && row.can.includes("focus");
  const go = () => {
    notice.value = null;
    api.focus(row.id).catch((error) => {
      notice.value = { title: "Could not go to the terminal:", text: explain(error) };
    });
  };
  useCommands(can && keyed && { name: "Go to terminal", keys: ["t"], run: go });
  if (!can) return null;
  return (
    <Button subtle={keyed} class="go" onClick={go}>
      Go to terminal
      {keyed && <KeyHint of="t" />}
    </Button>
  );
}
