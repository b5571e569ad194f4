import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { TestResult } from "../api/types";
import { plain } from "../text/plain";
import { Button } from "../ui/controls";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";
import { CHANNELS } from "./names";

/** Sends a test to every target, and shows what each one's service answered. */
export function SendTest({ onDone }: { onDone: () => void }) {
  const [results, setResults] = useState<TestResult[]>();
  const { busy, failed, run } = useAction();
  const send = () =>
    run("send a test", async () => {
      setResults(undefined);
      setResults((await api.sendTest().finally(onDone)).results);
    });
  return (
    <li class="setting">
      <div role="status" aria-label="Test results">
        {!results && <p class="note">{busy ? "Sending…" : "Try every channel that is set up."}</p>}
        {results?.length === 0 && <p class="note">Nothing was sent: no channel is set up.</p>}
        {results?.map(({ channel, target, ok, error }, place) => (
          <p key={place} class="test-result">
            <span class={ok ? "tag good" : "tag failed"}>{ok ? "Sent" : "Failed"}</span>{" "}
            {CHANNELS[channel]} to {plain(target)}
            {error && `: ${plain(error)}`}
          </p>
        ))}
      </div>
      <Button aria-disabled={busy} onClick={send}>
        Send a test
      </Button>
      {failed && <Failure {...failed} />}
    </li>
  );
}
