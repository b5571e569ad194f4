import { useLayoutEffect, useState } from "preact/hooks";
import { Button } from "../ui/controls";

interface Props {
  label: string;
  verb: string;
  /** The name as it is stored, which the field follows. Empty for something new. */
  name: string;
  maxLength: number;
  /** Reports whether it took the name. */
  save: (name: string) => Promise<boolean>;
}

/** A field for a name, with the button that saves it. */
export function NameForm({ label, verb, name, maxLength, save }: Props) {
  const [typed, setTyped] = useState(name);
  // A later effect would wipe what was typed in the instant after the field appeared.
  useLayoutEffect(() => setTyped(name), [name]);
  const ready = typed.trim() !== "" && typed.trim() !== name;
  const submit = async (event: Event) => {
    event.preventDefault();
    if (ready && (await save(typed.trim())) && name === "") setTyped("");
  };
  return (
    <form class="name-form" onSubmit={submit}>
      <input
        aria-label={label}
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
