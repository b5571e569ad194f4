import type { ButtonHTMLAttributes, ComponentChildren } from "preact";

type Props = ButtonHTMLAttributes<HTMLButtonElement> & { class?: string };

const classes = (...names: (string | false | undefined)[]) => names.filter(Boolean).join(" ");

/** It submits a form only if its type says so. */
export function Button({ primary, class: own, ...rest }: Props & { primary?: boolean }) {
  return <button type="button" class={classes("button", primary && "primary", own)} {...rest} />;
}

/** A button that looks like a link. */
export function TextButton({ class: own, ...rest }: Props) {
  return <button type="button" class={classes("text-button", own)} {...rest} />;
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
