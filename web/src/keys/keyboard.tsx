import "./dialogs.css";
import { useLayoutEffect } from "preact/hooks";
import { Dialog } from "../ui/dialog";
import { onDemand } from "../ui/on-demand";
import { useCommands } from "./commands";
import { listenToKeys, overlay } from "./dispatch";

const Palette = onDemand(async () => (await import("./dialogs")).Palette);
const Sheet = onDemand(async () => (await import("./dialogs")).Sheet);

export function showKeys(): void {
  overlay.value = "sheet";
}

function close(): void {
  overlay.value = null;
}

/** Runs the offered commands by their keys, and shows the palette and the sheet. The app has one. */
export function Keyboard() {
  useLayoutEffect(listenToKeys, []);
  useCommands({ name: "Show all keys", keys: ["?"], run: showKeys });
  return (
    <>
      {overlay.value === "palette" && (
        <Dialog bare title="Command palette" class="palette" onClose={close}>
          <Palette close={close} />
        </Dialog>
      )}
      {overlay.value === "sheet" && (
        <Dialog title="Keys" class="sheet" onClose={close}>
          <Sheet />
        </Dialog>
      )}
    </>
  );
}
