import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Workspace } from "../api/types";
import { isHosted } from "../live/fleet";
import { liveRows } from "../live/view";
import { plural } from "../text/format";
import { plain } from "../text/plain";
import { TextButton } from "../ui/controls";
import { Section } from "../ui/section";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";
import { TrustOffer } from "./trust";

/** Lists the folders that the daemon knows, to give or take back trust. */
export function Workspaces(props: { workspaces: Workspace[]; onChange: () => void }) {
  const { failed, run } = useAction();
  const [offered, setOffered] = useState<string>();
  const change = (doing: string, task: () => Promise<unknown>) => {
    setOffered(undefined);
    void run(doing, () => task().finally(props.onChange));
  };

  return (
    <Section title="Workspaces">
      <ul class="card rows">
        {props.workspaces.length === 0 && (
          <li class="wrap workspace quiet">None yet. A folder is listed here once you trust it.</li>
        )}
        {props.workspaces.map(({ id, path, trusted, removable }) => (
          <li key={id} class="wrap workspace">
            <code>{plain(path)}</code>
            <div class="actions">
              <span class="tag">{trusted ? "trusted" : "not trusted"}</span>
              {!removable && <span class="tag">from a flag or the settings</span>}
              <TextButton
                onClick={() => {
                  if (!trusted) setOffered(path);
                  else if (mayEnd(path))
                    change("untrust the folder", () => api.setTrust(path, false));
                }}
              >
                {trusted ? "Untrust" : "Trust"}
              </TextButton>
              {removable && (
                <TextButton
                  onClick={() =>
                    mayEnd(path) && change("remove the workspace", () => api.removeWorkspace(id))
                  }
                >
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

function mayEnd(path: string): boolean {
  const { length } = liveRows.peek().filter((row) => isHosted(row) && row.directory === path);
  return length === 0 || confirm(`This closes ${plural(length, "session")} in ${path}. Go on?`);
}
