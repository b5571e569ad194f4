import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { Reply } from "../answer/reply";
import type { Live } from "../api/types";
import { Continue } from "../hosted/continue";
import { canContinue, openedToContinue } from "../hosted/continuing";
import { Controls } from "../hosted/controls";
import { mergeWithLinked } from "../hosted/merge";
import type { HostedSession } from "../hosted/session";
import { isHosted } from "../live/fleet";
import { address, param } from "../shell/router";
import { SearchPattern } from "../text/marks";
import { clientLabel } from "../text/names";
import { useCanAct } from "../ui/can-act";
import { LoadMore } from "../ui/load-more";
import { Empty } from "../ui/states";
import type { Conversation, Loaded } from "./conversation";
import { CurrentStatus } from "./current-status";
import { Hits } from "./hits";
import { linkedMessage, linkMessage } from "./link";
import { StepView } from "./step";
import { linkId, type Shown, toSteps } from "./steps";
import { Toolbar } from "./toolbar";
import { useReveal, useScroll } from "./use-scroll";

interface Props {
  conversation: Conversation;
  loaded: Loaded;
  row: Live | undefined;
  hosted: HostedSession;
  children: ComponentChildren;
}

/** The conversation, stored and streamed, above what can be done with the session now. */
export function Chat({ conversation, loaded, row, hosted, children }: Props) {
  const { earlier, later, session, subagents } = loaded;
  const canAct = useCanAct();
  const turns = hosted.turns.value;
  const ending = hosted.ending.value;
  const linked = linkedMessage();
  const messages = useMemo(
    () => (later ? loaded.messages : mergeWithLinked(linked, loaded.messages, turns)),
    [loaded.messages, later, turns, linked],
  );
  const steps = useMemo(() => toSteps(messages), [messages]);
  const isLinked = (message: Shown) => linked !== undefined && linkId(message) === linked;
  const present = messages.some(isLinked);

  const query = param("q");
  const hits = useMemo(
    () => (query ? new Hits(session.id, query) : undefined),
    [session.id, query, loaded.rewrites],
  );
  useEffect(() => hits?.reach(linked ?? 0), [hits, linked]);
  const found = hits?.found.value;

  const [toContinue, setToContinue] = useState(() => openedToContinue(session.id));
  // Or the session would start again as soon as it was closed.
  if (toContinue && row?.connected) setToContinue(false);
  useScroll(loaded, linked === undefined && (Boolean(row) || earlier || toContinue), [
    messages,
    hosted.queue.value,
    row?.status,
    row?.ask?.id,
    canAct,
    row?.connected,
    ending,
  ]);
  useReveal(present ? linked : undefined, [address.value, found?.ids.includes(linked ?? 0)]);
  const jump = (to: "start" | "end") => {
    linkMessage(undefined);
    conversation.go(to);
  };
  const loadMore = (side: "earlier" | "later") => (
    <LoadMore load={() => conversation.go(side)} loaded={loaded.messages} ahead={1200}>
      Load {side} messages
    </LoadMore>
  );

  return (
    <div class="chat">
      <Toolbar hits={hits} jump={jump}>
        {linked !== undefined && !present && loaded.lacks === linked && !loaded.movedTo && (
          <p class="failure" role="alert">
            This session has no message {linked}.
          </p>
        )}
      </Toolbar>
      {earlier && loadMore("earlier")}
      {steps.length === 0 ? (
        <Empty title="Nothing has been said yet" />
      ) : (
        <SearchPattern.Provider value={found?.pattern}>
          <ol class="steps" aria-label="Conversation">
            {steps.map((step) => (
              <StepView
                key={step.message.id}
                step={step}
                agent={clientLabel(session.client)}
                subagents={subagents}
                linked={isLinked(step.message) || step.results.some(isLinked)}
                partial={later}
              />
            ))}
          </ol>
        </SearchPattern.Provider>
      )}
      {later && loadMore("later")}
      {children}
      <div class="stack dock">
        {row && <CurrentStatus row={row} />}
        {row && isHosted(row) && <Controls session={hosted} row={row} />}
        {row?.can_reply && !isHosted(row) && canAct && <Reply row={row} />}
        {ending && !row?.connected && (
          <p class={ending.died ? "failure" : "quiet"} role={ending.died ? "alert" : "status"}>
            {ending.text}
          </p>
        )}
        {canAct && !row?.connected && canContinue(session) && (
          <Continue session={session} atOnce={toContinue} />
        )}
      </div>
    </div>
  );
}
