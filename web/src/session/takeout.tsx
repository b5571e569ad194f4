import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { api } from "../api/client";
import { explain, refusedWith } from "../api/error";
import type { Format, Live, Resumption, Session } from "../api/types";
import { PutBackText } from "../hosted/continue-words";
import { SessionDialog } from "../organise/session-dialog";
import { navigate } from "../shell/router";
import { plain, revealed } from "../text/plain";
import { useCanAct } from "../ui/can-act";
import { Button, Choice } from "../ui/controls";
import { copyText } from "../ui/copy";
import { Dialog } from "../ui/dialog";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";
import { useRead } from "../ui/use-read";
import { attachCommand } from "./attach";
import type { Task } from "./menu";

interface Props {
  task: Task;
  session: Session;
  row: Live | undefined;
  /** Called once the session is renamed, filed or deleted. */
  changed: () => void;
  onClose: () => void;
}

/** The dialog of a task from a session's menu. */
export function SessionTask({ task, session, row, changed, onClose }: Props) {
  if (task === "Organise") {
    // Beside the list, a deleted session leaves the reader where they are.
    const ownPage = location.pathname.startsWith("/sessions/");
    const follow = (left: unknown) => (left || !ownPage ? changed() : navigate("/history"));
    return <SessionDialog session={session} changed={follow} onClose={onClose} />;
  }
  const attach = attachCommand(row);
  return (
    <Dialog title={task} onClose={onClose}>
      {task === "Export" && <Export id={session.id} />}
      {task === "Resume" && <Resume id={session.id} />}
      {task === "Attach in tmux" && attach && (
        <>
          <ShellCommand command={attach} />
          {!row?.terminal?.socket && (
            <p class="note">If you start tmux with -L or -S, add that too.</p>
          )}
        </>
      )}
    </Dialog>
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

async function save(id: string, format: Format, redact: boolean): Promise<void> {
  const response = await api.export(id, format, redact);
  const name = fileName(response.headers.get("Content-Disposition") ?? "") ?? `session.${format}`;
  // Were its address opened as a page, it would have this origin. So it is of no type that runs.
  const file = new File([await response.blob()], name, { type: "application/octet-stream" });
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVED_WITHIN_MS);
}

function fileName(disposition: string): string | undefined {
  const encoded = disposition.match(/filename\*=utf-8''([^;]+)/i)?.[1];
  return encoded ? decodeURIComponent(encoded) : disposition.match(/filename="?([^";]+)/)?.[1];
}

function Export({ id }: { id: string }) {
  const [redact, setRedact] = useState(false);
  const canAct = useCanAct();
  const { busy, failed, run } = useAction();

  const buttons = (formats: [Format, string][], disabled = false) =>
    formats.map(([format, name]) => (
      <Button
        key={format}
        disabled={disabled}
        aria-disabled={busy || disabled}
        onClick={() => run("export the session", () => save(id, format, redact))}
      >
        {name}
      </Button>
    ));
  return (
    <>
      <Choice type="checkbox" checked={redact} onChange={() => setRedact(!redact)}>
        <span>
          Redact secrets{" "}
          <span class="quiet">of known forms. Read the file before you share it.</span>
        </span>
      </Choice>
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
  const { failed, run } = useAction();
  const read = () => run("get the command", async () => setResumption(await api.resumeCommand(id)));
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
  return (
    <>
      {running && <p>It is running now. Resuming it too puts two agents in one conversation.</p>}
      {note && <p>{plain(note)}</p>}
      <ShellCommand command={command} />
    </>
  );
}

function ShellCommand({ command }: { command: string }) {
  const [outcome, setOutcome] = useState("");
  const shown = useRef<HTMLPreElement>(null);
  const copy = async () => setOutcome(await copyText(shown.current));
  return (
    <>
      <p class="quiet">Run this in a terminal on the session’s machine.</p>
      <pre ref={shown} class="verbatim">
        {revealed(command)}
      </pre>
      <div class="actions">
        <Button primary onClick={copy}>
          Copy
        </Button>
        <span class="quiet" role="status">
          {outcome}
        </span>
      </div>
    </>
  );
}

/** Says why a session cannot be resumed, or offers to put back the files that it needs. */
function Refused({ id, reason, again }: { id: string; reason: string; again: () => void }) {
  const { value: transcript, error } = useRead(useCallback(() => api.transcript(id), [id]));
  const canAct = useCanAct();
  const { busy, failed, run } = useAction();

  // If it could not be read, that leaves the reason.
  if (!transcript && error === undefined) return null;
  if (transcript?.state !== "restorable" || !canAct)
    return <p role="status">It cannot be resumed: {reason}</p>;
  const putBack = () => run("put the transcript back", () => api.putBack(id).then(again));
  return (
    <>
      <p role="status">
        <PutBackText transcript={transcript} />
      </p>
      <div class="actions">
        <Button aria-disabled={busy} onClick={putBack}>
          Put back
        </Button>
      </div>
      {failed && <Failure {...failed} />}
    </>
  );
}
