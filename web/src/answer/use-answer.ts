import { useRef, useState } from "preact/hooks";
import { api } from "../api/client";
import { ApiError, explain } from "../api/error";
import type { AnswerRequest, Ask } from "../api/types";
import { revealed } from "../text/plain";
import { notice } from "./notice";
import { acted } from "./record";

export type Answer = Omit<AnswerRequest, "ask_id">;

/** Sends one answer to one ask. `sent` stays true unless that fails. */
export function useAnswer(
  sessionId: string,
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
      await api.answer(sessionId, { ...answer, ask_id: ask.id });
      acted.value++;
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
