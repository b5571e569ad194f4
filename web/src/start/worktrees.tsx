import { plain } from "../text/plain";
import { TextButton } from "../ui/controls";
import { confirmed } from "../ui/dialog";
import { Section } from "../ui/section";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";
import { type Folder, removeWorktree } from "./api";

/** Lists the worktrees that whowaits made, to remove them. */
export function Worktrees(props: { folders: Folder[]; machine: string; onChange: () => void }) {
  const { failed, busy, run } = useAction();
  const worktrees = props.folders.filter((folder) => folder.worktree_of);
  const remove = ({ id, path }: Folder) =>
    run("remove the worktree", async () => {
      const text = `This deletes ${plain(path)}. Files that git ignores go with it.`;
      if (
        await confirmed({ title: "Remove this worktree?", text, accept: "Remove", danger: true })
      ) {
        await removeWorktree(props.machine, id).finally(props.onChange);
      }
    });

  if (worktrees.length === 0) return null;
  return (
    <Section title="Worktrees">
      <ul class="card rows">
        {worktrees.map((folder) => (
          <li key={folder.id} class="wrap workspace">
            <code>{plain(folder.path)}</code>
            <div class="actions">
              <span class="tag">{plain(folder.branch ?? "")}</span>
              {!folder.trusted && <span class="tag">not trusted</span>}
              <TextButton aria-disabled={busy} onClick={() => remove(folder)}>
                Remove worktree
              </TextButton>
            </div>
          </li>
        ))}
      </ul>
      {failed && <Failure {...failed} />}
    </Section>
  );
}
