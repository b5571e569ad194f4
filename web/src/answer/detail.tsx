import { useMemo, useState } from "preact/hooks";
import { api } from "../api/client";
import { ApiError } from "../api/error";
import type { Ask } from "../api/types";
import { Markdown } from "../text/markdown";
import { revealed } from "../text/plain";
import { type Action, useAction } from "../ui/use-action";
import { diffLines } from "./diff-text";
import { isPlan } from "./options";
import { Revealed } from "./revealed";

const PREVIEW_LINES = 8;
const PREVIEW_CHARS = 600;

export interface Reading extends Pick<Action, "busy" | "failed"> {
  text: string;
  /** Whether text is all that would be allowed. */
  whole: boolean;
  showAll: () => void;
}

/** Gives the start of a long command, diff or plan, and all of it on request. */
export function useReading(sessionId: string, ask: Ask): Reading {
  const [all, setAll] = useState<string>();
  const { busy, failed, run } = useAction();
  const detail = ask.detail ?? "";
  // A live row leaves the plan out of its action, and may have no detail either.
  const cut = ask.detail_cut || (isPlan(ask) && !detail && ask.action?.cut);
  const preview = [...detail.split("\n", PREVIEW_LINES).join("\n")]
    .slice(0, PREVIEW_CHARS)
    .join("");
  const showAll = () =>
    run("read all of it", async () => {
      if (!cut) return setAll(detail);
      const found = (await api.asks(sessionId)).find(({ id }) => id === ask.id);
      if (!found) throw new ApiError("It is no longer open.", 409);
      if (found.detail_cut) throw new ApiError("It is too long: read it in the terminal.", 413);
      setAll(found.detail ?? found.action?.plan ?? "");
    });
  const whole = all !== undefined || (!cut && [preview, `${preview}\n`].includes(detail));
  return { text: all ?? preview, whole, showAll, busy, failed };
}

/** Shows what is asked. Nothing in it scrolls or is clipped, so no line can hide below a fold. */
export function Detail({ ask, reading }: { ask: Ask; reading: Reading }) {
  return isPlan(ask) && reading.text ? (
    <Plan reading={reading} />
  ) : (
    <Verbatim ask={ask} reading={reading} />
  );
}

/** The mark that asks for an emoji in colour, which hides nothing. */
const EMOJI_STYLE = /(?<=\p{Extended_Pictographic})\uFE0F/gu;

function Plan({ reading }: { reading: Reading }) {
  return (
    <section class="plan" aria-label="Plan">
      <Markdown text={revealed(reading.text.replace(EMOJI_STYLE, ""))} />
      {!reading.whole && <p class="quiet">…</p>}
    </section>
  );
}

function Verbatim({ ask, reading }: { ask: Ask; reading: Reading }) {
  const { action } = ask;
  const text = reading.text.replace(/\n$/, "");
  // A command speaks for itself, and its summary is only its start.
  const summary = action?.kind === "command" && text ? "" : ask.summary;
  // "Read: notes.md" says all that "notes.md" does.
  const repeats = reading.whole && summary.endsWith(text);
  const lines = useMemo(() => {
    // A dialog that was read off a screen has no action, and may show a diff.
    if (action && action.kind !== "edit") return <Revealed text={text} />;
    const all = diffLines(text, action?.paths);
    const named = all[0]?.kind === "heading" && summary.endsWith(` ${all[0].text.trim()}`);
    return all.slice(named ? 1 : 0).map((line) => (
      <span class={line.kind}>
        <Revealed text={line.text} />
      </span>
    ));
  }, [text, summary, action?.kind]);
  return (
    <>
      {summary && (
        <p class={repeats && ask.kind === "permission" ? "command" : "summary verbatim"}>
          <Revealed text={summary} />
        </p>
      )}
      {!repeats && <pre class={reading.whole ? "command" : "command cut"}>{lines}</pre>}
    </>
  );
}
