import {
  type ButtonHTMLAttributes,
  type ComponentChildren,
  cloneElement,
  type InputHTMLAttributes,
  type VNode,
} from "preact";
import { useId } from "preact/hooks";

export const classes = (...names: (string | false | undefined)[]) =>
  names.filter(Boolean).join(" ");

export type PressProps = ButtonHTMLAttributes<HTMLButtonElement> & {
  class?: string;
  /** Counts every click of a quick series, as an arrow or a "next" must. */
  repeats?: boolean;
};

/** Takes a double click as one press, however fast the first was dealt with. What unfolds can be folded again at once. */
function Pressable({ repeats, onClick, ...rest }: PressProps) {
  const once = !repeats && rest["aria-expanded"] === undefined;
  return (
    <button
      type="button"
      {...rest}
      onClick={(event) => (event.detail > 1 && once ? event.preventDefault() : onClick?.(event))}
    />
  );
}

export type ButtonProps = PressProps & {
  /** The likely action. There is at most one in a group. */
  primary?: boolean;
  /** It destroys something. */
  danger?: boolean;
  /** It has no border until it is pointed at. */
  subtle?: boolean;
};

/** It submits a form only if its type says so. */
export function Button({ primary, danger, subtle, class: own, ...rest }: ButtonProps) {
  const kinds = [primary && "primary", danger && "danger", subtle && "subtle"];
  return <Pressable class={classes("button", ...kinds, own)} {...rest} />;
}

/** A button that looks like a link. */
export function TextButton({ class: own, ...rest }: PressProps) {
  return <Pressable class={classes("text-button", own)} {...rest} />;
}

type FieldProps = Omit<InputHTMLAttributes<HTMLInputElement>, "label" | "children"> & {
  label: string;
  /** Leaves the label to screen readers. */
  hideLabel?: boolean;
  hint?: ComponentChildren;
  class?: string;
  list?: string;
  /** The control, such as a select. Without one it is an input, which gets the other props. */
  children?: VNode;
};

/** A control with its label above and its hint below. */
export function Field({ label, hideLabel, hint, class: own, children, ...input }: FieldProps) {
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div class={classes("field", own)}>
      <label for={id} class={hideLabel ? "unseen" : undefined}>
        {label}
      </label>
      {cloneElement(children ?? <input />, { "aria-describedby": hintId, ...input, id })}
      {hint && (
        <p id={hintId} class="note">
          {hint}
        </p>
      )}
    </div>
  );
}

interface ChoiceProps {
  type?: "radio" | "checkbox";
  name?: string;
  checked: boolean;
  disabled?: boolean;
  onChange: () => void;
  children: ComponentChildren;
}

/** A radio button or a checkbox, with its label. */
export function Choice({ type = "radio", children, ...input }: ChoiceProps) {
  return (
    <label class={classes("choice", input.disabled && "quiet")}>
      <input type={type} {...input} />
      {children}
    </label>
  );
}
