import { useEffect, useMemo } from "preact/hooks";
import type { Live } from "../api/types";
import { mergeWithLinked } from "../hosted/merge";
import type { HostedSession } from "../hosted/session";
import { address, param } from "../shell/router";
import { SearchPattern } from "../text/marks";
import { clientLabel } from "../text/names";
import { LoadMore } from "../ui/load-more";
import { Empty } from "../ui/states";
import type { Conversation, Loaded } from "./conversation";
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
  toContinue: boolean;
}

/** The conversation, stored and streamed. */
export function Chat({ conversation, loaded, row, hosted, toContinue }: Props) {
  const { earlier, later, session, subagents } = loaded;
  const turns = hosted.turns.value;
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

  useScroll(loaded, linked === undefined && (Boolean(row) || earlier || toContinue), [
    messages,
    row?.status,
    row?.ask?.id,
    row?.connected,
    row?.hint,
    row?.can.join(),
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
    <>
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
    </>
  );
}
