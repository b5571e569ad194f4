import { useCallback, useLayoutEffect } from "preact/hooks";
import { api } from "../api/client";
import type { Live } from "../api/types";
import { address } from "../shell/router";
import { moment } from "../text/format";
import { plain } from "../text/plain";
import { Button } from "../ui/controls";
import { useRead } from "../ui/use-read";
import { linkMessage } from "./link";

/** The id of the ask that a notification's link names. It is empty for a wait that had none. */
export function linkedAsk(): string | undefined {
  const params = new URLSearchParams(address.value.hash.slice(1));
  return params.get("ask") ?? undefined;
}

/** Runs as a notification leads to an ask. */
export function useOnLinkedAsk(run: () => void): void {
  const askId = linkedAsk();
  useLayoutEffect(() => {
    if (askId !== undefined) run();
  }, [askId]);
}

/** Gives an ask's place among those that a row waits on, or -1. */
function placeOf(askId: string, row: Live | undefined): number {
  if (row?.status !== "blocked") return -1;
  return askId ? [row.ask, ...(row.more_asks ?? [])].findIndex((ask) => ask?.id === askId) : 0;
}

const dropLink = () => linkMessage(undefined);

/** Says what became of an ask, unless it is open. A tab that has just woken has an old live view. */
async function fateOf(sessionId: string, askId: string): Promise<string | undefined> {
  const [view, record] = await Promise.all([
    api.live(),
    api.acts(sessionId, { limit: 100 }).catch(() => undefined),
  ]);
  const row = view.sessions.find(({ id }) => id === sessionId);
  if (placeOf(askId, row) >= 0) return undefined;
  const waits = row?.status === "blocked";
  const act = askId && record?.answers.find(({ ask_id }) => ask_id === askId);
  if (act) {
    const how = act.decision === "deny" ? "A denial of" : "An answer to";
    const told = `${how} that ask was sent from ${plain(act.device)} at ${moment(act.ts)}.`;
    return waits ? `${told} This is another one.` : told;
  }
  // An ask gets another id when a stronger source begins to tell of it.
  if (waits) return "This may not be the ask that you were told of. Read it before you answer.";
  return "That ask is no longer open: it was answered meanwhile, or withdrawn.";
}

/** Brings the ask that a notification led to into view, or says what became of it. */
export function LinkedAsk(props: { sessionId: string; askId: string; row: Live | undefined }) {
  const { sessionId, askId, row } = props;
  const place = placeOf(askId, row);
  const read = useCallback(() => fateOf(sessionId, askId), [sessionId, askId]);
  const { value: fate } = useRead(read, { after: [place, row?.status, row?.ask?.id] });
  useLayoutEffect(() => {
    if (place < 0) return;
    document.querySelectorAll(".dock :is(.current-status, .ask + .ask)")[place]?.scrollIntoView();
    // Whoever has been here with the ask open needs no telling when it is answered.
    addEventListener("click", dropLink, true);
    addEventListener("keydown", dropLink, true);
    return () => {
      removeEventListener("click", dropLink, true);
      removeEventListener("keydown", dropLink, true);
    };
  }, [askId, place]);
  if (place >= 0 || !fate) return null;
  return (
    <div class="ask-fate" role="status">
      <p>{fate}</p>
      <Button subtle onClick={dropLink}>
        OK
      </Button>
    </div>
  );
}
