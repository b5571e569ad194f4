import "./hint.css";

/** Shows a button's key, where there is a keyboard. It is no part of the button's name or text. */
export const KeyHint = ({ of }: { of: string | undefined }) =>
  of ? <span class="key-hint" data-key={of} aria-hidden="true" /> : null;
