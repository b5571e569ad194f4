import { effect, useComputed } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { bearer } from "../api/bearer";
import type { Live } from "../api/types";
import { live } from "../live/view";
import { address, param, setParams } from "../shell/router";
import { useRefresh } from "../ui/use-read";
import { Conversation } from "./conversation";
import { linkedMessage, linkMessage } from "./link";
import { isAtEnd } from "./scroller";

const REREAD_MS = 10_000;
/** How many conversations are kept for a reader who comes back. */
const KEPT = 30;

/** The least recently shown comes first. */
const recent = new Map<string, Conversation>();
effect(() => {
  void bearer.value;
  recent.clear();
});

function recall(id: string, inherited: boolean): Conversation {
  const key = `${inherited} ${id}`;
  const kept = recent.get(key);
  const sound = kept && kept.error.peek() === undefined;
  const conversation = sound ? kept : new Conversation(id, inherited, isAtEnd);
  recent.delete(key);
  recent.set(key, conversation);
  for (const old of [...recent.keys()].slice(0, -KEPT)) recent.delete(old);
  return conversation;
}

/** Reads a conversation that is likely to be chosen next, unless it is kept already. */
export function prefetch(id: string): void {
  recall(id, false).preload();
}

/** A session's conversation, kept up to date. One that was shown lately is there at once. */
export function useConversation(id: string, row: Live | undefined): Conversation {
  const inherited = param("inherited") === "true";
  const conversation = useMemo(() => recall(id, inherited), [id, inherited]);
  useLinked(conversation, inherited);
  useFollow(conversation, row);
  return conversation;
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
