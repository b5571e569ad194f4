import type { Live } from "../api/types";
import { plain } from "../text/plain";

type Pane = NonNullable<Live["terminal"]>;

/** Names a pane as its user knows it. tmux's ids, such as @3, are not the numbers that it shows. */
export function terminalName({ kind, target }: Pane): string {
  if (kind === "herdr") return `Herdr pane ${target.replace(/@[0-9a-f]{8}$/, "")}`;
  const session = target.match(/^(.+):/)?.[1];
  return session ? `${kind} session ${session}` : kind;
}

/** Names the pane that a session runs in. */
export function Terminal({ terminal }: { terminal: Pane }) {
  return <span title={plain(terminal.target)}>{plain(terminalName(terminal))}</span>;
}
