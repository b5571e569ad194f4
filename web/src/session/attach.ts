import type { Live } from "../api/types";

/** The command that shows a tmux pane in a terminal. A pane's id names its session and window too. */
export function attachCommand(row: Live | undefined): string | undefined {
  if (row?.terminal?.kind !== "tmux") return undefined;
  const { target, socket } = row.terminal;
  const pane = target.match(/%\d+$/)?.[0];
  return pane && `tmux ${socket ? `-S ${shellWord(socket)} ` : ""}attach -t ${pane}`;
}

/** A backslash stands outside the quotes too, since fish reads one inside them as an escape. */
function shellWord(text: string): string {
  return /^[\w/.-]+$/.test(text) ? text : `'${text.replace(/['\\]/g, "'\\$&'")}'`;
}
