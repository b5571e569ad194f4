import type { ComponentChildren } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { mergeWithLinked } from "../hosted/merge";
import type { HostedSession } from "../hosted/session";
import { address, param, setParams } from "../shell/router";
import { SearchPattern } from "../text/marks";
import { Button } from "../ui/controls";
import { LoadMore } from "../ui/load-more";
import { Empty, Failure } from "../ui/states";
import type { Conversation, Loaded } from "./conversation";
import { Hits } from "./hits";
import { linkedMessage, linkMessage } from "./link";
import { toGroups } from "./runs";
import { Scroller } from "./scroller";
import { StepList } from "./step-list";
import { linkId, toSteps } from "./steps";
import { Toolbar } from "./toolbar";
import { useReveal, useScroll } from "./use-scroll";

interface Props {
  conversation: Conversation;
  loaded: Loaded;
  hosted: HostedSession;
  finding: number;
  setFinding: (finding: number) => void;
  /** What follows the last message. */
  children: ComponentChildren;
}

/** The conversation, stored and streamed. */
export function Chat({ conversation, loaded, hosted, children, ...search }: Props) {
  const { earlier, later, session, subagents } = loaded;
  const turns = hosted.turns.value;
  const linked = linkedMessage();
  const messages = useMemo(
    () => (later ? loaded.messages : mergeWithLinked(linked, loaded.messages, turns)),
    [loaded.messages, later, turns, linked],
  );
  const groups = useMemo(() => toGroups(toSteps(messages)), [messages]);
  const present = linked !== undefined && messages.some((message) => linkId(message) === linked);

  const query = param("q");
  const hits = useMemo(
    () => (query ? new Hits(session.id, query) : undefined),
    [session.id, query, loaded.rewrites],
  );
  useEffect(() => hits?.reach(linked ?? 0), [hits, linked]);
  const found = hits?.found.value;

  useScroll(loaded, [messages]);
  useEffect(() => () => conversation.leave(), [conversation]);
  useReveal(present ? linked : undefined, [address.value, found?.ids.includes(linked ?? 0)]);
  const jump = (to: "start" | "end") => {
    linkMessage(undefined);
    conversation.go(to);
  };
  // Folded, all that can be held may be so short that both ends are near, and each would push the other out.
  const cramped = loaded.messages.length > 400 && groups.length < 150;
  const loadMore = (side: "earlier" | "later") =>
    cramped ? (
      <Button class="more" onClick={() => conversation.go(side)}>
        Load {side} messages
      </Button>
    ) : (
      <LoadMore load={() => conversation.go(side)} loaded={loaded.messages} ahead={1200}>
        Load {side} messages
      </LoadMore>
    );

  return (
    <>
      <Toolbar hits={hits} jump={jump} {...search} />
      <Scroller toNewest={() => jump("end")}>
        {hits?.error.value !== undefined && (
          <Failure doing="search" error={hits.error.value} retry={hits.read} />
        )}
        {linked !== undefined && !present && loaded.lacks === linked && !loaded.movedTo && (
          <p class="failure" role="alert">
            This session has no message {linked}.
          </p>
        )}
        {session.has_inherited && !earlier && <Inherited />}
        {earlier && loadMore("earlier")}
        {groups.length === 0 ? (
          <Empty title="Nothing has been said yet" />
        ) : (
          <SearchPattern.Provider value={found?.pattern}>
            <StepList {...{ groups, session, subagents, linked }} partial={later} />
          </SearchPattern.Provider>
        )}
        {later && loadMore("later")}
        {children}
      </Scroller>
    </>
  );
}

/** Heads a fork's conversation, with the way to what it copied. */
function Inherited() {
  const shown = param("inherited") === "true";
  const toggle = () => {
    linkMessage(undefined);
    setParams({ inherited: shown ? "" : "true" });
  };
  return (
    <Button class="inherited" onClick={toggle}>
      {shown ? "Hide" : "Show"} messages from before the fork
    </Button>
  );
}
