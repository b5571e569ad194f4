import { useRef } from "preact/hooks";
import { machineWith } from "../live/fleet";
import { navigate, sessionPath } from "../shell/router";
import { AgentMark } from "../ui/agent-mark";
import { Button, Field } from "../ui/controls";
import { Draft } from "../ui/draft";
import { PromptField } from "../ui/prompt-field";
import { type Agent, type Choices, start } from "./api";
import { type Entered, enter, entered } from "./entered";
import { FolderField, ModeField, ModelField, Option, TextField } from "./fields";
import { followPlaceholder } from "./follow";
import { LaunchState, useLaunch } from "./launch";

const PLACES = [
  ["tmux", "In tmux", "It outlives whowaits, and you can attach to it"],
  ["hosted", "Hosted", "It has no terminal, and ends when whowaits stops"],
] as const;

const installedFirst = (agents: Agent[]) =>
  [...agents].sort((a, b) => Number(b.installed) - Number(a.installed));

/** Fills in what was left alone, and drops what the machine does not offer. */
function resolve(choices: Choices, form: Entered) {
  const folders = [
    ...choices.folders.filter(({ usable }) => usable).map(({ path }) => path),
    ...(choices.recent ?? []),
  ];
  const inTmux = form.place
    ? form.place === "tmux" && !choices.tmux.unavailable
    : choices.tmux.agents.some(({ installed }) => installed);
  const place = inTmux ? ("tmux" as const) : ("hosted" as const);
  const installed = choices[place].agents.filter((agent) => agent.installed);
  const agent =
    installed.find(({ name }) => name === form.agent) ??
    installed.find((a) => a.default) ??
    installed[0];
  // A model and a mode are those of one agent in one place.
  const own = agent?.name === form.agent && place === form.place;
  const hasMode = agent?.any_mode || agent?.modes?.some(({ id }) => id === form.mode);
  return {
    folders,
    folder: form.folder ?? folders[0] ?? "",
    place,
    agent,
    model: (own && agent?.any_model && form.model) || "",
    mode: (own && hasMode && form.mode) || "",
    worktree: form.worktree ?? "",
  };
}

/** `machine` is the id of another machine, or empty for this one. */
export function StartForm({ choices, machine }: { choices: Choices; machine: string }) {
  const { folders, folder, place, agent, model, mode, worktree } = resolve(choices, entered());
  const draft = Draft.of("new");
  const form = useRef<HTMLFormElement>(null);

  const launch = useLaunch("start the session", async (directory) => {
    if (!agent) return;
    const prompt = draft.value;
    const { id, placeholder } = await start({
      directory,
      client: agent.name,
      prompt,
      model,
      mode,
      worktree: worktree.trim(),
      place,
      machine,
    });
    draft.sent(prompt);
    enter({ worktree: "" });
    // Whoever went elsewhere meanwhile stays there.
    if (!form.current?.isConnected) return;
    navigate(sessionPath(id));
    if (placeholder) followPlaceholder(id);
  });
  const change = (fields: Entered) => {
    enter({ folder, place, agent: agent?.name, model, mode, ...fields });
    launch.abandon();
  };
  const submit = (event: Event) => {
    event.preventDefault();
    if (agent) launch.begin(folder.trim());
  };

  return (
    <form ref={form} class="stack card" onSubmit={submit}>
      <fieldset class="stack" disabled={launch.busy}>
        <FolderField folders={folders} value={folder} onValue={(folder) => change({ folder })} />
        <fieldset>
          <legend>Where</legend>
          {PLACES.map(([id, label, note]) => (
            <Option
              key={id}
              group="place"
              label={label}
              note={choices[id].unavailable ?? note}
              checked={id === place}
              disabled={!!choices[id].unavailable}
              onPick={() => change({ place: id, model: "", mode: "" })}
            />
          ))}
        </fieldset>
        <fieldset>
          <legend>Agent</legend>
          {installedFirst(choices[place].agents).map(({ name, label, installed, install }) => (
            <Option
              key={name}
              group="agent"
              label={
                <span>
                  <AgentMark client={name} decorative /> {label}
                </span>
              }
              note={installed ? undefined : "Not installed"}
              command={install}
              checked={name === agent?.name}
              disabled={!installed}
              onPick={() => change({ agent: name, model: "", mode: "" })}
            />
          ))}
        </fieldset>
        <div class="fields">
          <ModelField agent={agent} value={model} onValue={(model) => change({ model })} />
          <ModeField agent={agent} value={mode} onValue={(mode) => change({ mode })} />
          <TextField
            label="New worktree"
            placeholder="A branch name, or none"
            value={worktree}
            onValue={(worktree) => change({ worktree })}
          />
        </div>
      </fieldset>
      <Field label="Prompt">
        <PromptField draft={draft} rows={5} placeholder="What should it do?" />
      </Field>
      {launch.untrusted === undefined && (
        <div class="actions">
          <Button type="submit" primary aria-disabled={launch.busy || !agent}>
            Start
          </Button>
          {!agent && <span class="quiet">Install one of these agents first.</span>}
        </div>
      )}
      <LaunchState
        launch={launch}
        agent={agent?.label ?? "the agent"}
        accept="Trust and start"
        elsewhere={machineWith(machine)?.name}
      />
    </form>
  );
}
