import "./screen.css";
import { useCallback, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Live } from "../api/types";
import { Choice } from "../ui/controls";
import { Failure, Loading } from "../ui/states";
import { useAction } from "../ui/use-action";
import { useRead } from "../ui/use-read";
import { asDrawn, narrowed } from "./fit";
import { Keypad } from "./keypad";

const POLL_MS = 1000;
/** About how long an agent takes to draw what a key did. */
const REDRAW_MS = 150;
/** A tap this soon after a screen appeared was meant for the one before. */
const SETTLE_MS = 600;

/** Shows a session's pane, with keys for whatever it asks. */
export function Screen({ row }: { row: Live }) {
  const read = useCallback(() => api.screen(row.id), [row.id]);
  const { value, error, refresh } = useRead(read, { everyMs: POLL_MS, after: [row.status] });
  const action = useAction();
  const [spent, setSpent] = useState<string>();
  const [wrap, setWrap] = useState(() => matchMedia("(width < 760px)").matches);
  const settled = useSettled(value?.screen_id);

  const failure = error !== undefined && (
    <Failure doing="read the screen" error={error} retry={refresh} />
  );
  if (!value) return failure || <Loading what="the screen" />;

  const press = (key: string) =>
    action.run("press the key", async () => {
      try {
        await api.press(row.id, value.screen_id, [key]);
        setSpent(value.screen_id);
      } finally {
        setTimeout(refresh, REDRAW_MS);
      }
    });
  const text = asDrawn(value.text);
  return (
    <section class="screen stack" aria-label="Screen">
      <Pane text={wrap ? narrowed(text) : text} wrap={wrap} />
      <Keypad
        ready={!failure && !action.busy && spent !== value.screen_id}
        settled={settled}
        press={press}
      />
      {failure || (action.failed && <Failure {...action.failed} />)}
      <div class="wrap note">
        <Choice type="checkbox" checked={wrap} onChange={() => setWrap(!wrap)}>
          Wrap lines
        </Choice>
        <p>Each key goes straight to the agent, and is recorded.</p>
      </div>
    </section>
  );
}

function useSettled(id: string | undefined): boolean {
  const [settled, setSettled] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setSettled(id), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [id]);
  return settled === id;
}

/** The text, held at its end, where dialogs are, until the viewer scrolls away. */
function Pane({ text, wrap }: { text: string; wrap: boolean }) {
  const box = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  // A scroll is told of a frame late, when the box may have shrunk already.
  const height = useRef(0);
  const hold = () => {
    height.current = box.current?.clientHeight ?? 0;
    if (box.current && atEnd.current) box.current.scrollTop = box.current.scrollHeight;
  };
  useLayoutEffect(hold, [text, wrap]);
  // An ask or the composer below it changes its height.
  useLayoutEffect(() => {
    const observer = new ResizeObserver(hold);
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  return (
    <pre
      ref={box}
      class={wrap ? "verbatim" : undefined}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it.
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        atEnd.current = scrollHeight - scrollTop - Math.max(clientHeight, height.current) < 8;
      }}
    >
      {text || "The pane is empty."}
    </pre>
  );
}
