import { useRef, useState } from "preact/hooks";
import type { Live } from "../api/types";
import { useViewHref } from "../session/view";
import { Link } from "../shell/router";
import { WhyNot } from "../steer/why-not";
import { plural } from "../text/format";
import { useCanAct } from "../ui/can-act";
import { Button } from "../ui/controls";
import { copyText } from "../ui/copy";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";
import { type Comment, replyOf } from "./comment";
import type { Review } from "./review";

interface Props {
  sessionId: string;
  row: Live | undefined;
  review: Review;
  comments: Comment[];
}

/** Sends the comments as one reply, or copies that. */
export function SendBar({ sessionId, row, review, comments }: Props) {
  const canAct = useCanAct();
  const conversation = useViewHref(sessionId, "conversation");
  const { busy, failed, run } = useAction();
  const [taken, setTaken] = useState("");
  const [copied, setCopied] = useState({ reply: "", outcome: "" });
  const shown = useRef<HTMLPreElement>(null);
  if (taken && comments.length > 0 && !busy) setTaken("");
  if (comments.length === 0) {
    if (!taken) return null;
    return (
      <div class="card stack send-bar">
        <span role="status">
          {taken} See the <Link href={conversation}>conversation</Link>.
        </span>
        <Button onClick={() => setTaken("")}>Got it</Button>
      </div>
    );
  }

  const reply = replyOf(comments);
  const replies = canAct && row?.can.includes("reply");
  const running = row?.status === "working" || row?.status === "blocked";
  const send = () =>
    run("send the comments", async () => {
      await review.send(comments);
      setTaken(`${running ? "Queued" : "Sent"} ${plural(comments.length, "comment")}.`);
    });
  const copy = async () => setCopied({ reply, outcome: await copyText(shown.current) });
  return (
    <section class="card stack send-bar" aria-label="Your comments">
      <details>
        <summary>
          {plural(comments.length, "comment")}
          {!replies && <span class="note"> · cannot be sent</span>}
        </summary>
        {!canAct && <p class="note">This device is read-only.</p>}
        {canAct && !row?.connected && <p class="note">The session is not running.</p>}
        {canAct && row?.connected && <WhyNot row={row} to="reply" />}
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by keyboard. */}
        <pre ref={shown} class="verbatim" tabIndex={0}>
          {reply}
        </pre>
      </details>
      <div class="actions">
        <span class="note" role="status">
          {copied.reply === reply && copied.outcome}
        </span>
        <Button primary={!replies} onClick={copy}>
          Copy
        </Button>
        {replies && (
          <Button primary aria-disabled={busy} onClick={send}>
            {running ? "Queue" : "Send"}
          </Button>
        )}
      </div>
      {failed && <Failure {...failed} />}
    </section>
  );
}
