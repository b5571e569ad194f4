import "./record.css";
import { signal } from "@preact/signals";
import { useCallback, useRef, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Act, Live } from "../api/types";
import { lostAt } from "../live/clock";
import { moment } from "../text/format";
import { plain, revealed } from "../text/plain";
import { TextButton } from "../ui/controls";
import { Failure } from "../ui/states";
import { POLL, useRead } from "../ui/use-read";

const FIRST = 3;
const PAGE = 100;

const VERBS: Record<Act["decision"], string> = {
  // Sent, since some agents do not say whether an answer in their terminal came first.
  allow: "Sent approval",
  deny: "Sent denial",
  reply: "Replied",
  start: "Started",
  stop: "Stopped",
  withdraw: "Removed a prompt",
  close: "Closed",
  keys: "Pressed",
  settings: "Changed",
};

/** An approval that has words is the answer to a question, or a choice. */
const verbOf = (act: Act) =>
  act.decision === "allow" && act.text ? "Sent answer" : VERBS[act.decision];

/** Rises with each thing that this page does to a session. */
export const acted = signal(0);

async function readActs(id: string, wanted: number): Promise<{ acts: Act[]; more: boolean }> {
  const acts: Act[] = [];
  let before: string | undefined;
  do {
    const limit = Math.min(PAGE, wanted - acts.length);
    const page = await api.acts(id, { limit, before, all: true });
    acts.push(...page.answers);
    before = page.next ?? undefined;
  } while (before && acts.length < wanted);
  return { acts, more: before !== undefined };
}

/** Lists what was done to a session, and from which device, newest first. */
export function Acts({ sessionId, row }: { sessionId: string; row: Live | undefined }) {
  const [count, setCount] = useState(FIRST);
  // Through a ref, so that what is shown stays while more is read.
  const wanted = useRef(count);
  wanted.current = count;
  const read = useCallback(() => readActs(sessionId, wanted.current), [sessionId]);
  const after = [count, acted.value, row?.status, row?.ask?.id];
  const { value, error, refresh } = useRead(read, { ...POLL, after });

  if (!value && error !== undefined && lostAt.value === null) {
    return <Failure doing="load the record" error={error} retry={refresh} />;
  }
  if (!value?.acts.length) return null;
  return (
    <section class="acts" aria-label="Record">
      <h2>Record</h2>
      <ol>
        {value.acts.map((act) => (
          <li key={`${act.ts} ${act.ask_id}`}>
            <p>
              <strong class={act.decision}>{verbOf(act)}</strong> from {plain(act.device)}{" "}
              <time class="quiet">{moment(act.ts)}</time>
            </p>
            {act.summary && <p class="quiet">{revealed(act.summary)}</p>}
            {act.text && <p class="words">“{revealed(act.text)}”</p>}
          </li>
        ))}
      </ol>
      {value.more && <TextButton onClick={() => setCount(count + PAGE)}>Show earlier</TextButton>}
    </section>
  );
}
