import type { Live } from "../api/types";

/** The command that shows a tmux pane in a terminal. A pane's id names its session and window too. */
export function attachCommand(row: Live | undefined): string | undefined {
  const pane = row?.terminal?.kind === "tmux" && row.terminal.target.match(/%\d+$/)?.[0];
  return pane ? `tmux attach -t ${pane}` : undefined;
}
