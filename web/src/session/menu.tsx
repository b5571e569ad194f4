import { useState } from "preact/hooks";
import type { Live, Session } from "../api/types";
import { useCommands } from "../keys/commands";
import { useCanAct } from "../ui/can-act";
import { Menu, MenuItem } from "../ui/menu";
import { onDemand } from "../ui/on-demand";
import { attachCommand } from "./attach";
import { useOnLinkedAsk } from "./linked-ask";

const SessionTask = onDemand(async () => (await import("./extras")).SessionTask);

export type Task = "Export" | "Organise" | "Resume" | "Attach in tmux";

interface Props {
  session: Session | undefined;
  row: Live | undefined;
  find?: () => void;
  changed: () => void;
}

/** What is seldom done with a session as a whole. Each task has a dialog. */
export function SessionMenu({ session, row, find, changed }: Props) {
  const canAct = useCanAct();
  const [open, setOpen] = useState<Task>();
  // A dialog would cover the ask that a notification leads to.
  useOnLinkedAsk(() => setOpen(undefined));
  const tasks: Task[] = ["Export"];
  if (canAct && !session?.parent_id) tasks.push("Organise");
  tasks.push("Resume");
  if (attachCommand(row)) tasks.push("Attach in tmux");
  useCommands(
    find && { name: "Search this session", run: find },
    ...tasks.map((task) => ({ name: `${task}…`, run: () => setOpen(task) })),
  );
  return (
    <>
      <Menu subtle label="Session actions">
        {find && <MenuItem onClick={find}>Search this session</MenuItem>}
        {tasks.map((task) => (
          <MenuItem key={task} disabled={!session} onClick={() => setOpen(task)}>
            {task}…
          </MenuItem>
        ))}
      </Menu>
      {open && session && (
        <div class="session-task">
          <SessionTask
            task={open}
            session={session}
            row={row}
            changed={changed}
            onClose={() => setOpen(undefined)}
          />
        </div>
      )}
    </>
  );
}
