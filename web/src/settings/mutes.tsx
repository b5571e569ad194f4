import { useState } from "preact/hooks";
import { api } from "../api/client";
import { machines, manyMachines } from "../live/fleet";
import { liveRows } from "../live/view";
import { project } from "../text/format";
import { plain } from "../text/plain";
import { Button, Field } from "../ui/controls";
import { Section } from "../ui/section";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";
import { useRead } from "../ui/use-read";
import { type Project, projects } from "./projects";

const RECENT_SESSIONS = 10;
const readRecent = () => api.sessions({ limit: RECENT_SESSIONS });

/** Mutes and unmutes the projects of live and recent sessions, or any folder that is typed. */
export function Mutes(props: { muted: string[]; readOnly: boolean; onChange: () => void }) {
  // They only save typing, so the section does without them if they fail to load.
  const recent = useRead(readRecent).value?.sessions.flatMap((row) => row.project ?? []) ?? [];
  const [typed, setTyped] = useState("");
  const { failed, run } = useAction();
  const mute = (directory: string, muted: boolean) =>
    run(muted ? "mute the project" : "unmute the project", async () => {
      await api.mute(directory, muted).finally(props.onChange);
      if (directory === typed.trim()) setTyped("");
    });
  const submit = (event: Event) => {
    event.preventDefault();
    void mute(typed.trim(), true);
  };
  const rows = projects(props.muted, [...liveRows.value.map((row) => row.project), ...recent]);

  return (
    <Section title="Mute a project">
      <ul class="card rows">
        {rows.length === 0 && (
          <li class="setting quiet">A project is listed here once an agent has worked in it.</li>
        )}
        {rows.map((row) => (
          <ProjectRow key={row.directory} row={row} mute={props.readOnly ? undefined : mute} />
        ))}
        {!props.readOnly && (
          <li>
            <form class="setting" onSubmit={submit}>
              <Field
                label="Another folder"
                hideLabel
                placeholder="Another folder, as ~/src/shop"
                value={typed}
                onInput={(event) => setTyped(event.currentTarget.value)}
                required
                autocapitalize="none"
                spellcheck={false}
              />
              <Button type="submit">Mute folder</Button>
              {manyMachines.value && (
                <p class="note">
                  A path is muted on every machine, and ~ is the home folder on{" "}
                  {plain(machines.value.find(({ local }) => local)?.name ?? "this one")}.
                </p>
              )}
            </form>
          </li>
        )}
      </ul>
      {failed && <Failure {...failed} />}
    </Section>
  );
}

function ProjectRow(props: { row: Project; mute?: (directory: string, muted: boolean) => void }) {
  const { directory, muted, mutedWith } = props.row;
  const name = plain(project(directory));
  const verb = muted ? "Unmute" : "Mute";
  return (
    <li class="setting">
      <div>
        <div class="actions">
          <strong>{name}</strong>
          {muted && <span class="tag">Muted</span>}
          {mutedWith && <span class="tag">Muted with {plain(project(mutedWith))}</span>}
        </div>
        <code class="note">{plain(directory)}</code>
      </div>
      {props.mute && (muted || !mutedWith) && (
        <Button aria-label={`${verb} ${name}`} onClick={() => props.mute?.(directory, !muted)}>
          {verb}
        </Button>
      )}
    </li>
  );
}
