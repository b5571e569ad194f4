import { acted } from "../answer/record";
import { api } from "../api/client";
import { ApiError } from "../api/error";
import { Draft } from "../ui/draft";

/** Sends a session's draft, or queues it if it cannot go now. The draft stays until it was taken. */
export async function sendDraft(sessionId: string, draft = Draft.of(sessionId)): Promise<void> {
  const text = draft.value;
  try {
    await api.send(sessionId, { text, request_id: draft.requestId(), queue: true });
  } catch (error) {
    // The agent failed, which the same id would only be told again. A proxy's 502 has no code.
    if (error instanceof ApiError && error.status === 502 && error.code) draft.forgetRequest();
    throw error;
  }
  draft.sent(text);
  acted.value++;
}
