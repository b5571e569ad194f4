import { useRef, useState } from "preact/hooks";
import { host } from "../api/host";
import type { HostedAgent } from "../api/types";
import { navigate, sessionPath } from "../shell/router";
import { project } from "../text/format";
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
    const { id } = await host.start(cwd, agent.name, text);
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
    <form ref={form} class="card" onSubmit={submit}>
      <div class="field">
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
              <button
                key={path}
                type="button"
                class="button clip"
                title={path}
                aria-pressed={path === folder}
                onClick={() => pick(path)}
              >
                {project(path)}
              </button>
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
      <div class="field">
        <label for="prompt">Prompt</label>
        <PromptField id="prompt" draft={draft} rows={5} placeholder="What should it do?" />
      </div>
      {launch.untrusted === undefined && (
        <div class="actions">
          <button type="submit" class="button primary" aria-disabled={launch.busy || !agent}>
            Start
          </button>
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
      <label class={installed ? "choice" : "choice quiet"}>
        <input
          type="radio"
          name="agent"
          checked={props.checked}
          disabled={!installed}
          onChange={props.onPick}
        />
        {label}
      </label>
      {!installed && (
        <span class="quiet">
          Not installed{install && ": "}
          {install && <code>{install}</code>}
        </span>
      )}
    </div>
  );
}
