import { acted } from "../answer/record";
import { api } from "../api/client";
import { ApiError } from "../api/error";
import { Draft } from "../ui/draft";

/** Sends a session's draft, or queues it if it cannot go now. The draft stays until it was taken. */
export async function sendDraft(sessionId: string): Promise<void> {
  const draft = Draft.of(sessionId);
  const text = draft.value;
  try {
    await api.send(sessionId, { text, request_id: draft.requestId(), queue: true });
  } catch (error) {
    // The same id would only get the same refusal.
    if (isVerdict(error)) draft.forgetRequest();
    throw error;
  }
  draft.sent(text);
  acted.value++;
}

/** Tells whether an error is the word of the session's own daemon, not of a proxy or a relay. */
const isVerdict = (error: unknown) =>
  error instanceof ApiError &&
  error.code !== undefined &&
  !["outcome_unknown", "machine_unreachable"].includes(error.code);
