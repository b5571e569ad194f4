import { useRef, useState } from "preact/hooks";
import { api } from "../api/client";
import { ApiError, explain } from "../api/error";
import type { AnswerRequest, Ask, Live } from "../api/types";
import { chooseNextWaiting } from "../now/selection";
import { revealed } from "../text/plain";
import { notice } from "./notice";
import { acted } from "./record";

export type Answer = Omit<AnswerRequest, "ask_id">;

/** What the controls of one ask share. */
export interface Answering {
  /** They have only just appeared or moved, and take no tap yet. */
  held: boolean;
  /** Names the ask for its commands. It is undefined while the keys are not this ask's. */
  target: string | undefined;
  /** Tells whether a key may allow the ask. If not, it shows what was out of sight. */
  seen: () => boolean;
  send: (answer: Answer) => void;
}

/**
 * Sends one answer to one ask, and after the session's last one moves on to the next that waits.
 * `sent` stays true unless that fails.
 */
export function useAnswer(
  row: Live,
  ask: Ask,
): { sent: boolean; send: (answer: Answer) => Promise<void> } {
  const [sent, setSent] = useState(false);
  const taken = useRef(false);
  const send = async (answer: Answer) => {
    if (taken.current) return;
    taken.current = true;
    setSent(true);
    notice.value = null;
    try {
      await api.answer(row.id, { ...answer, ask_id: ask.id });
      acted.value++;
      if (!row.more_asks?.length) chooseNextWaiting(row.id);
    } catch (error) {
      notice.value = failure(error, ask);
      taken.current = false;
      setSent(false);
    }
  };
  return { sent, send };
}

function failure(error: unknown, ask: Ask): { title: string; text: string } {
  const what = `“${revealed(ask.summary)}”`;
  if (!(error instanceof ApiError)) {
    return { title: "Your answer may not have arrived.", text: explain(error) };
  }
  if (error.code === "stale_ask") {
    return {
      title: "Your answer was not used.",
      text: `${what} was already answered, or withdrawn.`,
    };
  }
  return { title: `Could not answer ${what}:`, text: explain(error) };
}
