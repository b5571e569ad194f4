import { createParser, type EventSourceMessage } from "eventsource-parser";
import { request } from "./client";

const HEARTBEAT_MS = 15_000;
const SILENCE_MS = 2 * HEARTBEAT_MS + 5000;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;

/** How long to wait before reconnecting, in milliseconds. */
export const backoff = (failures: number) =>
  Math.min(FIRST_RETRY_MS * 2 ** failures, LAST_RETRY_MS);

interface Reader {
  aborted: AbortSignal;
  /** Takes the events that arrived together; none for a heartbeat. */
  onEvents: (events: EventSourceMessage[]) => void;
}

/** Reads server-sent events until they end, fall silent or are aborted. */
export async function readEvents(path: string, to: Reader): Promise<void> {
  const reading = new AbortController();
  const stop = () => reading.abort();
  to.aborted.addEventListener("abort", stop);
  let watchdog = setTimeout(stop, SILENCE_MS);

  const events: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (event) => events.push(event) });
  try {
    const { body } = await request(path, { signal: reading.signal });
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    while (reader) {
      const { done, value } = await reader.read();
      if (done || to.aborted.aborted) return;
      clearTimeout(watchdog);
      watchdog = setTimeout(stop, SILENCE_MS);
      parser.feed(value);
      to.onEvents(events.splice(0));
    }
  } finally {
    clearTimeout(watchdog);
    stop();
  }
}
