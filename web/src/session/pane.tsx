import "./pane.css";
import "./heading.css";
import "./tabs.css";
import "./dock.css";
import "./cramped.css";
import "./about.css";
import { useState } from "preact/hooks";
import { refusedWith } from "../api/error";
import { openedToContinue } from "../hosted/continuing";
import { useHosted } from "../hosted/session";
import { Link } from "../shell/router";
import { useViewName } from "../shell/tab";
import { titleOf } from "../text/format";
import { onDemand } from "../ui/on-demand";
import { Empty, Failure, Loading } from "../ui/states";
import { Chat } from "./chat";
import { Dock } from "./dock";
import { Heading } from "./heading";
import { useOnLinkedAsk } from "./linked-ask";
import { ScreenView } from "./screen-view";
import { Scroller } from "./scroller";
import { Tabs } from "./tabs";
import { useConversation } from "./use-conversation";
import { useMarkSeen, useRow } from "./use-row";
import { InPane, type View } from "./view";

export { prefetch } from "./use-conversation";
export type { View };

const About = onDemand(async () => (await import("./extras")).About);
const ChangesView = onDemand(async () => (await import("../changes/changes")).ChangesView);

interface Props {
  id: string;
  view: View;
  /** The address of another view of this session. */
  hrefOf: (view: View) => string;
  /** Whether the session was chosen for the user. Showing it then does not mark it seen. */
  automatic?: boolean;
  /** Whether it is a page of its own, with no list beside it. */
  alone?: boolean;
}

/** One session, as a column that fills its parent's height. */
export function SessionPane(props: Props) {
  return (
    <InPane.Provider value={props}>
      <Pane key={props.id} {...props} />
    </InPane.Provider>
  );
}

function Pane({ id, view, hrefOf, automatic, alone }: Props) {
  const row = useRow(id);
  const conversation = useConversation(id, row);
  const loaded = conversation.loaded.value;
  const error = conversation.error.value;
  const session = loaded?.session;
  const hosted = useHosted(id, row);
  useMarkSeen(loaded && error === undefined && !automatic ? row : undefined);

  const [toContinue, setToContinue] = useState(() => openedToContinue(id));
  // Or the session would start again as soon as it was closed.
  if (toContinue && row?.connected) setToContinue(false);
  const [details, setDetails] = useState(false);
  const [finding, setFinding] = useState(0);
  // On a phone the details would cover the ask.
  useOnLinkedAsk(() => setDetails(false));

  const named = session ?? row;
  const tabName = alone && <TabName view={view} title={named && titleOf(named)} />;
  const failure = error !== undefined && (
    <Failure
      doing={named && !loaded ? "load the conversation" : "load the session"}
      error={error}
      retry={conversation.refresh}
    />
  );
  if (!named) {
    return (
      <div class="pane absent">
        {tabName}
        {refusedWith(error, 404) ? (
          <Absent removed={conversation.wasLoaded} />
        ) : (
          failure || <Loading what="the session" />
        )}
      </div>
    );
  }
  return (
    <div class="pane">
      {tabName}
      <Heading
        named={named}
        session={session}
        row={row}
        back={alone}
        details={details}
        showDetails={setDetails}
        find={view === "conversation" ? () => setFinding(finding + 1) : undefined}
        changed={conversation.refresh}
      />
      <div class="pane-body">
        <div class={`pane-main on-${view}`}>
          <Tabs view={view} hrefOf={hrefOf} row={row} conversation={conversation} />
          {view === "conversation" && loaded ? (
            <Chat
              conversation={conversation}
              loaded={loaded}
              hosted={hosted}
              finding={finding}
              setFinding={setFinding}
            >
              {failure}
            </Chat>
          ) : (
            <Scroller key={view}>
              {view === "conversation" && (failure || <Loading what="the conversation" />)}
              {view === "changes" && <ChangesView id={id} row={row} />}
              {view === "screen" && <ScreenView row={row} />}
            </Scroller>
          )}
          <Dock session={session} row={row} hosted={hosted} toContinue={toContinue} alone={alone} />
        </div>
        {details && (
          <aside class="about" aria-label="Details">
            <About loaded={loaded} row={row} />
          </aside>
        )}
      </div>
    </div>
  );
}

const VIEW_OF = { conversation: "", changes: "Changes of ", screen: "Screen of " };

function TabName({ view, title }: { view: View; title: string | undefined }) {
  useViewName(title ? VIEW_OF[view] + title : "Session");
  return null;
}

function Absent({ removed }: { removed: boolean }) {
  return (
    <Empty title={removed ? "This session is no longer here" : "There is no such session"}>
      {removed
        ? "It was deleted, or a setting hides it."
        : "It may have been deleted, have ended before anything was said, or not have been read yet."}{" "}
      See <Link href="/history">History</Link>.
    </Empty>
  );
}
