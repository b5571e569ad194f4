import { batch } from "@preact/signals";
import { api } from "../api/client";
import { backoff, readEvents } from "../api/events";
import type { LiveView } from "../api/types";
import { lostAt, setDaemonTime } from "./clock";
import { applyChange, live, snapshots } from "./view";

const POLL_MS = 15_000;
/** The daemon says something at least this often. */
const HEARTBEAT_MS = 3000;
/** After this long without a word it is lost, whatever the connection claims. */
const SILENCE_MS = 8000;

// A browser opens six HTTP/1.1 connections to a host, so six streams would starve every other
// request. Only visible tabs and the holder of this lock stream; the others poll.
let streamsWhileHidden = false;
void navigator.locks?.request("whowaits.stream", () => {
  streamsWhileHidden = true;
  return new Promise(() => {});
});

/** Keeps the live view fresh until the returned function is called. */
export function followLive(): () => void {
  let connection = new AbortController();
  let retry: ReturnType<typeof setTimeout> | undefined;
  let silence: ReturnType<typeof setTimeout> | undefined;
  let heardAt = Date.now();
  let failures = 0;

  // A phone that slept learns of the loss long after it stopped hearing.
  function lose() {
    lostAt.value ??= Math.min(Date.now(), heardAt + HEARTBEAT_MS);
  }

  // The wait runs on across reconnections, so that a try which hangs does not lengthen it.
  function expectWord() {
    silence ??= setTimeout(() => {
      silence = undefined;
      lose();
      void connect();
    }, SILENCE_MS);
  }

  function stopExpecting() {
    clearTimeout(silence);
    silence = undefined;
  }

  async function connect() {
    hangUp();
    const mine = new AbortController();
    connection = mine;
    const polling = document.hidden && !streamsWhileHidden;
    let answered = false;
    const onWord = () => {
      heardAt = Date.now();
      stopExpecting();
      if (!polling) expectWord();
    };
    const onView = (view: LiveView) => {
      if (mine.signal.aborted) return;
      answered = true;
      failures = 0;
      onWord();
      showSnapshot(view);
    };

    expectWord();
    const reading = polling
      ? api.live(mine.signal).then(onView)
      : stream(mine.signal, onWord, onView);
    // However a stream ends, the remedy is the same.
    await reading.catch(() => {});
    if (mine.signal.aborted) return;

    // A stream that did answer may have been dropped as a slow reader; the next try will tell.
    if (!answered) {
      stopExpecting();
      lose();
    }
    retry = setTimeout(connect, polling ? POLL_MS : backoff(failures++));
  }

  function hangUp() {
    clearTimeout(retry);
    connection.abort();
  }

  // After a sleep the old connection may be dead without having said so.
  addEventListener("online", connect);
  document.addEventListener("visibilitychange", connect);
  void connect();
  return () => {
    removeEventListener("online", connect);
    document.removeEventListener("visibilitychange", connect);
    stopExpecting();
    hangUp();
  };
}

function showSnapshot(view: LiveView): void {
  batch(() => {
    setDaemonTime(view.now);
    lostAt.value = null;
    live.value = view;
    snapshots.value++;
  });
}

function stream(
  aborted: AbortSignal,
  onWord: () => void,
  onView: (view: LiveView) => void,
): Promise<void> {
  return readEvents("/api/events", {
    aborted,
    onEvents(events) {
      onWord();
      for (const { event, data } of events) {
        if (event === "snapshot") onView(JSON.parse(data));
        if (event === "change" && live.value)
          live.value = applyChange(live.value, JSON.parse(data));
      }
    },
  });
}
