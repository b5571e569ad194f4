import "./session.css";
import { useComputed } from "@preact/signals";
import { useEffect, useMemo, useState } from "preact/hooks";
import { Notice } from "../answer/notice";
import { refusedWith } from "../api/error";
import type { Live } from "../api/types";
import { openedToContinue } from "../hosted/continuing";
import { useHosted } from "../hosted/session";
import { live } from "../live/view";
import { address, Link, param, setParams } from "../shell/router";
import { useViewName } from "../shell/tab";
import { titleOf } from "../text/format";
import { Empty, Failure, Loading } from "../ui/states";
import { useRefresh } from "../ui/use-read";
import { About, AboutRow } from "./about";
import { Chat } from "./chat";
import { Conversation } from "./conversation";
import { Dock } from "./dock";
import { linkedMessage, linkMessage } from "./link";
import { Tabs } from "./tabs";
import { useMarkSeen, useRow } from "./use-row";
import { isAtEnd } from "./use-scroll";

const REREAD_MS = 10_000;

export function SessionPage({ id }: { id: string }) {
  const inherited = param("inherited") === "true";
  const conversation = useMemo(() => new Conversation(id, inherited, isAtEnd), [id, inherited]);
  const loaded = conversation.loaded.value;
  const error = conversation.error.value;
  const row = useRow(id);

  const [toContinue, setToContinue] = useState(() => openedToContinue(id));
  // Or the session would start again as soon as it was closed.
  if (toContinue && row?.connected) setToContinue(false);

  const named = loaded?.session ?? row;
  useViewName(named ? titleOf(named) : "Session");
  const hosted = useHosted(id, row);
  useLinked(conversation, inherited);
  useFollow(conversation, row);
  useMarkSeen(loaded && error === undefined ? row : undefined);

  if (!named && refusedWith(error, 404)) {
    return (
      <Empty title="There is no such session">
        It may have ended before anything was said, or not have been read yet. See{" "}
        <Link href="/history">History</Link>.
      </Empty>
    );
  }
  const failure = error !== undefined && (
    <Failure
      doing={named && !loaded ? "load the conversation" : "load the session"}
      error={error}
      retry={conversation.refresh}
    />
  );
  if (!named) return failure || <Loading what="the session" />;
  return (
    <>
      <Tabs id={id} row={row} />
      <div class={loaded || failure ? "session" : "session pending"}>
        {loaded ? (
          <About loaded={loaded} inherited={inherited} row={row} changed={conversation.refresh} />
        ) : (
          row && <AboutRow row={row} />
        )}
        <div class="chat">
          {loaded && (
            <Chat
              conversation={conversation}
              loaded={loaded}
              row={row}
              hosted={hosted}
              toContinue={toContinue}
            />
          )}
          {failure || (!loaded && <Loading what="the conversation" />)}
          <Dock session={loaded?.session} row={row} hosted={hosted} toContinue={toContinue} />
        </div>
        <Notice />
      </div>
    </>
  );
}

/** Loads the message that the address names, also by a former id, or if it is one that a fork copied. */
function useLinked(conversation: Conversation, inherited: boolean): void {
  const id = linkedMessage();
  const loaded = conversation.loaded.value;
  useEffect(() => {
    if (id !== undefined) conversation.go(id);
  }, [conversation, address.value, loaded?.rewrites ?? 0]);

  const movedTo = loaded?.lacks === id ? loaded?.movedTo : undefined;
  useEffect(() => {
    if (movedTo !== undefined) linkMessage(movedTo);
  }, [movedTo]);

  const copied =
    id !== undefined &&
    movedTo === undefined &&
    loaded?.lacks === id &&
    loaded.session.has_inherited &&
    !loaded.earlier &&
    id < (loaded.messages[0]?.id ?? Infinity);
  useEffect(() => {
    if (copied && !inherited) setParams({ inherited: "true" });
  }, [copied, inherited]);
}

function useFollow(conversation: Conversation, row: Live | undefined): void {
  const indexed = useComputed(() => live.value?.index.complete).value;
  const catalog = useComputed(() => JSON.stringify(live.value?.catalog_version)).value;
  // A subagent, or a session that is only now being read, grows with no live row to say so.
  const after = [row?.stored, row?.title, row?.connected, indexed, catalog];
  useRefresh(conversation.refresh, { after, everyMs: REREAD_MS });
}
