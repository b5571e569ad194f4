import "./organise.css";
import { api } from "../api/client";
import type { Group } from "../api/types";
import { plain } from "../text/plain";
import { Button } from "../ui/controls";
import { confirmed, Dialog } from "../ui/dialog";
import { Failure } from "../ui/states";
import { readGroups } from "./groups";
import { NameForm } from "./name-form";
import { useActionQueue } from "./use-action-queue";

/** Renames or deletes a group. */
export function GroupDialog(props: { group: Group; deleted: () => void; onClose: () => void }) {
  const { id, name, directory } = props.group;
  const { enqueue, failed } = useActionQueue();
  const rename = (to: string) =>
    enqueue("rename the group", () => api.renameGroup(id, to).then(readGroups));
  const remove = async () => {
    const text = "Its sessions stay, and are then in no group.";
    const question = { title: "Delete this group?", text, accept: "Delete group", danger: true };
    if (!(await confirmed(question))) return;
    await enqueue("delete the group", async () => {
      await api.deleteGroup(id);
      props.onClose();
      props.deleted();
    });
  };
  return (
    <Dialog class="organise" title="Edit group" onClose={props.onClose}>
      <NameForm label="Name" verb="Rename" name={plain(name)} maxLength={64} save={rename} />
      <div class="actions">
        <code class="note">{plain(directory)}</code>
        <Button danger onClick={remove}>
          Delete…
        </Button>
      </div>
      {failed && <Failure {...failed} />}
    </Dialog>
  );
}
