import type { Session } from "../api/types";
import { navigate, sessionPath } from "../shell/router";
import { clients } from "../text/names";

/** Tells whether there is a conversation to resume. A row for an MCP client or a pane has no prompt. */
export function canContinue<S extends Session>(session: S): session is S & { directory: string } {
  const prompted = session.prompts > 0 || session.has_inherited;
  return prompted && !session.parent_id && Boolean(session.directory);
}

/** Tells whether an agent that we know has no ACP server, so that only the user's own could host it. */
export const lacksServer = (client: string | null): boolean =>
  Boolean(clients.value?.some(({ name, install }) => name === client && !install));

/** Tells that a row of a list can be continued. Only a session's page knows if a deleted transcript can be put back. */
export const canContinueAtOnce = (session: Session): boolean =>
  canContinue(session) &&
  !session.archived &&
  !session.source_missing &&
  !lacksServer(session.client);

// Not in the address, so that no link can start an agent.
let wanted: string | undefined;

/** Opens a session's page, which then sets about continuing it. */
export function openToContinue(id: string): void {
  wanted = id;
  navigate(sessionPath(id));
}

/** Tells, once, whether this page was opened to continue its session. */
export function openedToContinue(id: string): boolean {
  const opened = wanted === id;
  wanted = undefined;
  return opened;
}
