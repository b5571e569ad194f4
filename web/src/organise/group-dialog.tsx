import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Group } from "../api/types";
import { plain } from "../text/plain";
import { Caution } from "../ui/caution";
import { Button } from "../ui/controls";
import { Failure } from "../ui/states";
import { Dialog } from "./dialog";
import { readGroups } from "./groups";
import { NameForm } from "./name-form";
import { useActionQueue } from "./use-action-queue";

/** Renames or deletes a group. */
export function GroupDialog(props: { group: Group; deleted: () => void; onClose: () => void }) {
  const { id, name, directory } = props.group;
  const [deleting, setDeleting] = useState(false);
  const { enqueue, failed } = useActionQueue();
  const rename = (to: string) =>
    enqueue("rename the group", () => api.renameGroup(id, to).then(readGroups));
  const remove = () => {
    setDeleting(false);
    void enqueue("delete the group", async () => {
      await api.deleteGroup(id);
      props.onClose();
      props.deleted();
    });
  };
  return (
    <Dialog title="Edit group" onClose={props.onClose}>
      <NameForm label="Name" verb="Rename" name={plain(name)} maxLength={64} save={rename} />
      <div class="actions">
        <code class="note">{plain(directory)}</code>
        <Button class="danger" onClick={() => setDeleting(true)}>
          Delete…
        </Button>
      </div>
      {deleting && (
        <Caution
          title="Delete this group?"
          accept="Delete group"
          onAccept={remove}
          onCancel={() => setDeleting(false)}
        >
          Its sessions stay, and are then in no group.
        </Caution>
      )}
      {failed && <Failure {...failed} />}
    </Dialog>
  );
}
