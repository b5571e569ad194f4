import { useState } from "preact/hooks";
import { api } from "../api/client";
import { isHosted } from "../live/fleet";
import { liveRows } from "../live/view";
import { plural } from "../text/format";
import { plain } from "../text/plain";
import { TextButton } from "../ui/controls";
import { confirmed } from "../ui/dialog";
import { Section } from "../ui/section";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";
import type { Folder } from "./api";
import { TrustOffer } from "./trust";

/** Lists the folders that a daemon knows. If `editable`, trust can be given or taken back. */
export function Workspaces(props: { folders: Folder[]; editable: boolean; onChange: () => void }) {
  const workspaces = props.folders.filter((folder) => !folder.worktree_of);
  const { failed, run } = useAction();
  const [offered, setOffered] = useState<string>();
  const change = (doing: string, task: () => Promise<unknown>) => {
    setOffered(undefined);
    void run(doing, () => task().finally(props.onChange));
  };
  const withdraw = async (verb: string, path: string, task: () => Promise<unknown>) => {
    if (await mayEnd(verb, path, props.folders)) change(`${verb.toLowerCase()} the folder`, task);
  };

  return (
    <Section title="Workspaces">
      <ul class="card rows">
        {workspaces.length === 0 && (
          <li class="wrap workspace quiet">
            None yet. A folder is listed here once it is trusted.
          </li>
        )}
        {workspaces.map(({ id, path, trusted, usable, removable }) => (
          <li key={id} class="wrap workspace">
            <code>{plain(path)}</code>
            <div class="actions">
              <span class="tag">{trusted ? "trusted" : "not trusted"}</span>
              {!removable && <span class="tag">from a flag or the settings</span>}
              {trusted && !usable && <span class="tag">missing</span>}
              {props.editable && (
                <TextButton
                  onClick={() => {
                    if (!trusted) setOffered(path);
                    else void withdraw("Untrust", path, () => api.setTrust(path, false));
                  }}
                >
                  {trusted ? "Untrust" : "Trust"}
                </TextButton>
              )}
              {props.editable && removable && (
                <TextButton onClick={() => withdraw("Remove", path, () => api.removeWorkspace(id))}>
                  Remove
                </TextButton>
              )}
            </div>
          </li>
        ))}
      </ul>
      {offered && (
        <TrustOffer
          key={offered}
          folder={offered}
          accept="Trust folder"
          onAccept={() => change("trust the folder", () => api.setTrust(offered, true))}
          onCancel={() => setOffered(undefined)}
        />
      )}
      {failed && <Failure {...failed} />}
    </Section>
  );
}

/** Asks before a change that closes the hosted sessions in a folder and in its worktrees. */
async function mayEnd(verb: string, path: string, folders: Folder[]): Promise<boolean> {
  const paths = [path, ...folders.filter((f) => f.worktree_of === path).map((f) => f.path)];
  const { length } = liveRows
    .peek()
    .filter((row) => isHosted(row) && paths.includes(row.directory));
  const text = `This closes ${plural(length, "session")} in ${plain(path)}.`;
  return (
    length === 0 || confirmed({ title: `${verb} this folder?`, text, accept: verb, danger: true })
  );
}
