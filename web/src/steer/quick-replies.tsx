import { useState } from "preact/hooks";
import { Button, Field } from "../ui/controls";
import { Dialog } from "../ui/dialog";
import { keepReplies, quickReplies, USUAL } from "./replies";

/** Chips that put their words into the field. None of them sends anything. */
export function QuickReplies({ pick, edit }: { pick: (reply: string) => void; edit: () => void }) {
  return (
    <fieldset class="quick-replies" aria-label="Quick replies">
      {quickReplies.value.map((reply) => (
        <Button key={reply} class="clip" title={reply} onClick={() => pick(reply)}>
          {reply}
        </Button>
      ))}
      <Button subtle aria-label="Edit quick replies" aria-haspopup="dialog" onClick={edit}>
        {quickReplies.value.length > 0 ? "Edit" : "Edit quick replies"}
      </Button>
    </fieldset>
  );
}

export function EditReplies({ onClose }: { onClose: () => void }) {
  const [text, setText] = useState(quickReplies.value.join("\n"));
  const save = () => {
    keepReplies(text);
    onClose();
  };
  return (
    <Dialog title="Quick replies" onClose={onClose}>
      <Field label="One on each line" hint="They are kept on this device.">
        <textarea
          autofocus
          rows={7}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
      </Field>
      <div class="actions dialog-foot">
        <Button onClick={() => setText(USUAL)}>Reset</Button>
        <Button primary onClick={save}>
          Save
        </Button>
      </div>
    </Dialog>
  );
}
