import type { ComponentChildren, InputHTMLAttributes } from "preact";
import { useId } from "preact/hooks";
import { project } from "../text/format";
import { plain } from "../text/plain";
import { Button, Choice, Field } from "../ui/controls";
import type { Agent } from "./api";

const FOLDER_BUTTONS = 6;

interface FieldProps {
  value: string;
  onValue: (value: string) => void;
}

type TextProps = FieldProps &
  Pick<InputHTMLAttributes<HTMLInputElement>, "placeholder" | "required" | "disabled"> & {
    label: string;
    suggestions?: { id: string; name?: string }[];
  };

/** A line of text that is no prose, with the values that it is known to take. */
export function TextField({ suggestions, onValue, ...input }: TextProps) {
  const list = useId();
  return (
    <>
      <Field
        list={suggestions && list}
        onInput={(event) => onValue(event.currentTarget.value)}
        autocomplete="off"
        autocapitalize="none"
        spellcheck={false}
        {...input}
      />
      {suggestions && (
        <datalist id={list}>
          {suggestions.map((option) => (
            <option key={option.id} value={option.id} label={option.name} />
          ))}
        </datalist>
      )}
    </>
  );
}

export function FolderField({ folders, ...field }: FieldProps & { folders: string[] }) {
  return (
    <div class="stack">
      <TextField
        label="Folder"
        placeholder="~/src/project"
        required
        suggestions={folders.map((id) => ({ id }))}
        {...field}
      />
      {folders.length > 1 && (
        <fieldset class="actions" aria-label="Suggested folders">
          {folders.slice(0, FOLDER_BUTTONS).map((path) => (
            <Button
              key={path}
              class="clip"
              title={path}
              aria-pressed={path === field.value}
              onClick={() => field.onValue(path)}
            >
              {project(path)}
            </Button>
          ))}
        </fieldset>
      )}
    </div>
  );
}

const DEFAULT = "The agent’s default";

export function ModelField({ agent, ...field }: FieldProps & { agent?: Agent }) {
  const fixed = !agent?.any_model;
  return (
    <TextField
      label="Model"
      placeholder={DEFAULT}
      disabled={fixed}
      suggestions={agent?.models ?? []}
      {...field}
    />
  );
}

/** A hosted agent's modes are known only once it has run, so until then they are typed. */
export function ModeField({ agent, value, onValue }: FieldProps & { agent?: Agent }) {
  if (agent?.any_mode) {
    return <TextField label="Mode" placeholder={DEFAULT} {...{ value, onValue }} />;
  }
  const modes = agent?.modes ?? [];
  return (
    <Field label="Mode">
      <select
        value={value}
        disabled={modes.length === 0}
        onChange={(event) => onValue(event.currentTarget.value)}
      >
        <option value="">{DEFAULT}</option>
        {modes.map(({ id, name }) => (
          <option key={id} value={id}>
            {plain(name)}
          </option>
        ))}
      </select>
    </Field>
  );
}

interface OptionProps {
  group: string;
  label: ComponentChildren;
  checked: boolean;
  disabled: boolean;
  onPick: () => void;
  note?: string;
  command?: string;
}

/** A radio button, with a note beside it. */
export function Option({ group, label, note, command, onPick, ...state }: OptionProps) {
  return (
    <div class="agent">
      <Choice name={group} onChange={onPick} {...state}>
        {label}
      </Choice>
      {note && (
        <span class="note">
          {note}
          {command && ": "}
          {command && <code>{command}</code>}
        </span>
      )}
    </div>
  );
}
