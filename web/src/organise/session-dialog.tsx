import "./organise.css";
import { useEffect, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Session, SessionEdit } from "../api/types";
import { project } from "../text/format";
import { plain } from "../text/plain";
import { Button, Choice, TextButton } from "../ui/controls";
import { confirmed, Dialog } from "../ui/dialog";
import { Failure } from "../ui/states";
import { groups, readGroups } from "./groups";
import { NameForm } from "./name-form";
import { useActionQueue } from "./use-action-queue";

/** Gets the session as an edit left it, or nothing once it is deleted. */
export type Changed = (session?: Session) => void;

/** Makes each edit as soon as it is asked for. */
export function SessionDialog(props: { session: Session; changed: Changed; onClose: () => void }) {
  const [session, setSession] = useState(props.session);
  const { enqueue, failed } = useActionQueue();
  useEffect(() => void enqueue("load the groups", readGroups), []);

  const apply = async (edit: SessionEdit) => {
    const edited = await api.edit(session.id, edit);
    setSession(edited);
    props.changed(edited);
  };
  const edit = (doing: string, change: SessionEdit) => enqueue(doing, () => apply(change));
  const createGroup = (name: string) =>
    enqueue("create the group", async () => {
      const group = await api.createGroup(session.directory ?? "", name);
      await readGroups();
      await apply({ group: group.id });
    });
  const remove = async () => {
    const text = whatDeletingDoes(session);
    const question = { title: "Delete this session?", text, accept: "Delete for good" };
    if (!(await confirmed({ ...question, danger: true }))) return;
    await enqueue("delete the session", async () => {
      await api.delete(session.id);
      props.onClose();
      props.changed();
    });
  };
  const { pinned, archived } = session;

  return (
    <Dialog class="organise" title="Organise" onClose={props.onClose}>
      <div>
        <NameForm
          label="Title"
          verb="Rename"
          name={plain(session.title)}
          maxLength={256}
          save={(title) => edit("rename the session", { title })}
        />
        {session.renamed && (
          <TextButton onClick={() => edit("restore the title", { title: "" })}>
            Use the agent’s own title
          </TextButton>
        )}
      </div>
      <GroupChoice
        session={session}
        choose={(group) => edit("change the group", { group })}
        create={createGroup}
      />
      <div class="actions">
        <Button onClick={() => edit(pinned ? "unpin it" : "pin it", { pinned: !pinned })}>
          {pinned ? "Unpin" : "Pin"}
        </Button>
        <Button
          onClick={() => edit(archived ? "unarchive it" : "archive it", { archived: !archived })}
        >
          {archived ? "Unarchive" : "Archive"}
        </Button>
        <Button danger onClick={remove}>
          Delete…
        </Button>
      </div>
      <p class="note" role="status">
        {standing(session)}
      </p>
      {failed && <Failure {...failed} />}
    </Dialog>
  );
}

function whatDeletingDoes({ source_missing, connected }: Session): string {
  return [
    "It leaves History, search and Activity, with its subagents, and is never indexed again.",
    source_missing
      ? "The agent’s own file is already gone, so this is the only copy."
      : "The agent’s own file stays where it is.",
    connected ? "If whowaits hosts it, it is closed; otherwise it runs on." : "",
  ].join(" ");
}

function standing({ pinned, archived, connected }: Session): string {
  if (archived) return "Archived: History lists it only under Archived.";
  if (pinned) return "Pinned: it stays at the top of History, and never expires.";
  return connected ? "Archiving closes a session that whowaits hosts." : "";
}

function GroupChoice(props: {
  session: Session;
  choose: (id: string) => void;
  create: (name: string) => Promise<boolean>;
}) {
  const { directory, group: chosen } = props.session;
  const own = groups.value?.filter((group) => group.directory === (directory ?? "")) ?? [];
  return (
    <fieldset>
      <legend>{directory ? `Group in ${plain(project(directory))}` : "Group"}</legend>
      {own.length > 0 &&
        [{ id: "", name: "No group" }, ...own].map(({ id, name }) => (
          <Choice
            key={id}
            name="group"
            checked={id === (chosen ?? "")}
            onChange={() => props.choose(id)}
          >
            {plain(name)}
          </Choice>
        ))}
      <NameForm label="New group" verb="Create" name="" maxLength={64} save={props.create} />
    </fieldset>
  );
}
