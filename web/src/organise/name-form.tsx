import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, Field } from "../ui/controls";

interface Props {
  label: string;
  verb: string;
  /** The name as it is stored, which the field follows. Empty for something new. */
  name: string;
  maxLength: number;
  /** Reports whether it took the name. */
  save: (name: string) => Promise<boolean>;
}

/** A field for a name, with the button that saves it. A name that is being saved is not sent again. */
export function NameForm({ label, verb, name, maxLength, save }: Props) {
  const [typed, setTyped] = useState(name);
  // A later effect would wipe what was typed in the instant after the field appeared.
  useLayoutEffect(() => setTyped(name), [name]);
  const ready = typed.trim() !== "" && typed.trim() !== name;
  const saving = useRef<string>(undefined);
  const submit = async (event: Event) => {
    event.preventDefault();
    const wanted = typed.trim();
    if (!ready || saving.current === wanted) return;
    saving.current = wanted;
    const taken = await save(wanted);
    saving.current = undefined;
    if (taken && name === "") setTyped((now) => (now === typed ? "" : now));
  };
  return (
    <form class="field-row" onSubmit={submit}>
      <Field
        label={label}
        hideLabel={name === ""}
        placeholder={label}
        value={typed}
        maxLength={maxLength}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <Button type="submit" aria-disabled={!ready}>
        {verb}
      </Button>
    </form>
  );
}
