import { useRef, useState } from "preact/hooks";
import { api } from "../api/client";
import type { HostedAgent } from "../api/types";
import { navigate, sessionPath } from "../shell/router";
import { project } from "../text/format";
import { Button, Choice } from "../ui/controls";
import { Draft } from "../ui/draft";
import { PromptField } from "../ui/prompt-field";
import { LaunchState, useLaunch } from "./launch";

const FOLDER_BUTTONS = 6;

export function StartForm({ agents, folders }: { agents: HostedAgent[]; folders: string[] }) {
  const [folder, setFolder] = useState(folders[0] ?? "");
  const [chosen, setChosen] = useState<string>();
  const installed = agents.filter((agent) => agent.installed);
  const agent =
    installed.find(({ name }) => name === chosen) ??
    installed.find((a) => a.default) ??
    installed[0];
  const draft = Draft.of("new");
  const form = useRef<HTMLFormElement>(null);

  const launch = useLaunch("start the session", async (cwd) => {
    if (!agent) return;
    const text = draft.value;
    const { id } = await api.start({ directory: cwd, client: agent.name, prompt: text });
    draft.sent(text);
    // Whoever went elsewhere meanwhile stays there.
    if (form.current?.isConnected) navigate(sessionPath(id));
  });
  const pick = (path: string) => {
    setFolder(path);
    launch.abandon();
  };
  const submit = (event: Event) => {
    event.preventDefault();
    if (agent) launch.begin(folder.trim());
  };

  return (
    <form ref={form} class="stack card" onSubmit={submit}>
      <div class="stack field">
        <label for="folder">Folder</label>
        <input
          id="folder"
          list="folders"
          value={folder}
          onInput={(event) => pick(event.currentTarget.value)}
          placeholder="~/src/project"
          required
          readOnly={launch.busy}
          autocomplete="off"
          autocapitalize="none"
          spellcheck={false}
        />
        <datalist id="folders">
          {folders.map((path) => (
            <option key={path} value={path} />
          ))}
        </datalist>
        {folders.length > 1 && (
          <fieldset class="actions" aria-label="Suggested folders" disabled={launch.busy}>
            {folders.slice(0, FOLDER_BUTTONS).map((path) => (
              <Button
                key={path}
                class="clip"
                title={path}
                aria-pressed={path === folder}
                onClick={() => pick(path)}
              >
                {project(path)}
              </Button>
            ))}
          </fieldset>
        )}
      </div>
      <fieldset disabled={launch.busy}>
        <legend>Agent</legend>
        {agents.map((choice) => (
          <AgentChoice
            key={choice.name}
            agent={choice}
            checked={choice === agent}
            onPick={() => setChosen(choice.name)}
          />
        ))}
      </fieldset>
      <div class="stack field">
        <label for="prompt">Prompt</label>
        <PromptField id="prompt" draft={draft} rows={5} placeholder="What should it do?" />
      </div>
      {launch.untrusted === undefined && (
        <div class="actions">
          <Button type="submit" primary aria-disabled={launch.busy || !agent}>
            Start
          </Button>
          {!agent && <span class="quiet">Install one of these agents first.</span>}
        </div>
      )}
      <LaunchState launch={launch} agent={agent?.label ?? "the agent"} accept="Trust and start" />
    </form>
  );
}

function AgentChoice(props: { agent: HostedAgent; checked: boolean; onPick: () => void }) {
  const { label, installed, install } = props.agent;
  return (
    <div class="agent">
      <Choice name="agent" checked={props.checked} disabled={!installed} onChange={props.onPick}>
        {label}
      </Choice>
      {!installed && (
        <span class="note">
          Not installed{install && ": "}
          {install && <code>{install}</code>}
        </span>
      )}
    </div>
  );
}
