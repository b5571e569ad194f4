import { useEffect, useRef, useState } from "preact/hooks";
import { explain, refusedWith } from "../api/error";
import type { Session } from "../api/types";
import { PutBackText } from "../hosted/continue-words";
import { Organise } from "../organise/menu";
import { navigate } from "../shell/router";
import { plain, revealed } from "../text/plain";
import { useCanAct } from "../ui/can-act";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";
import { type Format, type Resumption, sessionApi, type Transcript } from "./api";

const PANELS = { Export, Resume };

/** What can be done with a session as a whole. `changed` is called once it is renamed or filed. */
export function Actions({ session, changed }: { session: Session; changed: () => void }) {
  const [open, setOpen] = useState<keyof typeof PANELS>();
  const Panel = open && PANELS[open];
  return (
    <>
      <div class="actions">
        {(["Export", "Resume"] as const).map((name) => (
          <button
            key={name}
            type="button"
            class="button"
            aria-expanded={open === name}
            onClick={() => setOpen(open === name ? undefined : name)}
          >
            {name}
          </button>
        ))}
        <Organise session={session} changed={(left) => (left ? changed() : navigate("/history"))} />
      </div>
      {Panel && (
        <section class="card panel" aria-label={open}>
          <Panel id={session.id} />
        </section>
      )}
    </>
  );
}

const FORMATS: [Format, string][] = [
  ["md", "Markdown"],
  ["json", "JSON"],
  ["html", "HTML"],
];

const RAW_FORMATS: [Format, string][] = [
  ["original", "Original"],
  ["zip", "All originals (zip)"],
];

/** How long a browser may take to start saving a file. */
const SAVED_WITHIN_MS = 60_000;

function Export({ id }: { id: string }) {
  const [redact, setRedact] = useState(false);
  const canAct = useCanAct();
  const { busy, failed, run } = useAction();
  const save = async (format: Format) => {
    const file = await sessionApi.export(id, format, redact);
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement("a"), { href, download: file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), SAVED_WITHIN_MS);
  };
  const buttons = (formats: [Format, string][], disabled = false) =>
    formats.map(([format, name]) => (
      <button
        key={format}
        type="button"
        class="button"
        disabled={disabled}
        aria-disabled={busy || disabled}
        onClick={() => run("export the session", () => save(format))}
      >
        {name}
      </button>
    ));
  return (
    <>
      <label class="choice">
        <input
          type="checkbox"
          checked={redact}
          onChange={(event) => setRedact(event.currentTarget.checked)}
        />
        <span>
          Redact secrets{" "}
          <span class="quiet">of known forms. Read the file before you share it.</span>
        </span>
      </label>
      <div class="actions">{buttons(FORMATS)}</div>
      {canAct && (
        <div class="actions">
          {buttons(RAW_FORMATS, redact)}
          <span class="quiet">
            The agent’s own files, system prompts included. They cannot be redacted.
          </span>
        </div>
      )}
      {failed && <Failure {...failed} />}
    </>
  );
}

function Resume({ id }: { id: string }) {
  const [resumption, setResumption] = useState<Resumption>();
  const [outcome, setOutcome] = useState("");
  const { failed, run } = useAction();
  const shown = useRef<HTMLPreElement>(null);
  const read = () => run("get the command", async () => setResumption(await sessionApi.resume(id)));
  useEffect(() => void read(), [id]);

  if (refusedWith(failed?.error, 409))
    return <Refused id={id} reason={explain(failed?.error)} again={read} />;
  if (failed) return <Failure {...failed} retry={read} />;
  if (!resumption)
    return (
      <p class="quiet" role="status">
        Loading the command…
      </p>
    );
  const { command, note, running } = resumption;
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(command);
      setOutcome("Copied");
    } catch {
      // Plain HTTP has no clipboard, but a selection can still be copied.
      if (shown.current) getSelection()?.selectAllChildren(shown.current);
      setOutcome(document.execCommand("copy") ? "Copied" : "Selected: now copy it yourself");
    }
  };
  return (
    <>
      {running && <p>It is running now. Resuming it too puts two agents in one conversation.</p>}
      {note && <p>{plain(note)}</p>}
      <p class="quiet">Run this in a terminal on the session’s machine.</p>
      <pre ref={shown} class="verbatim">
        {revealed(command)}
      </pre>
      <div class="actions">
        <button type="button" class="button" onClick={copy}>
          Copy
        </button>
        <span class="quiet" role="status">
          {outcome}
        </span>
      </div>
    </>
  );
}

/** Says why a session cannot be resumed, or offers to put back the files that it needs. */
function Refused({ id, reason, again }: { id: string; reason: string; again: () => void }) {
  // Null if it could not be read, which leaves the reason.
  const [transcript, setTranscript] = useState<Transcript | null>();
  const canAct = useCanAct();
  const { busy, failed, run } = useAction();
  useEffect(() => {
    sessionApi.transcript(id).then(setTranscript, () => setTranscript(null));
  }, [id]);

  if (transcript === undefined) return null;
  if (transcript?.state !== "restorable" || !canAct)
    return <p role="status">It cannot be resumed: {reason}</p>;
  const putBack = () => run("put the transcript back", () => sessionApi.putBack(id).then(again));
  return (
    <>
      <p role="status">
        <PutBackText transcript={transcript} />
      </p>
      <div class="actions">
        <button type="button" class="button" aria-disabled={busy} onClick={putBack}>
          Put back
        </button>
      </div>
      {failed && <Failure {...failed} />}
    </>
  );
}
