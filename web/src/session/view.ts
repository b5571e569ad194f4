import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { sessionPath } from "../shell/router";

export type View = "conversation" | "changes" | "screen";

/** The address of a view on a session's own page. */
export const viewPath = (id: string, view: View) =>
  view === "conversation" ? sessionPath(id) : `${sessionPath(id)}/${view}`;

/** The pane's session, and the addresses that its views have where the pane stands. */
export const InPane = createContext<{ id: string; hrefOf: (view: View) => string } | null>(null);

/** The address of a session's view. From within that session's pane, it stays in the pane. */
export function useViewHref(id: string, view: View): string {
  const pane = useContext(InPane);
  return pane?.id === id ? pane.hrefOf(view) : viewPath(id, view);
}
