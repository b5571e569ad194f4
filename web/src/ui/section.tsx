import type { ComponentChildren } from "preact";

interface Props {
  title: string;
  /** Its name for a screen reader, if the title says too little. */
  label?: string;
  class?: string;
  /** What stands before the title. */
  mark?: ComponentChildren;
  /** What follows the title on its line. */
  beside?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ title, label = title, mark, beside, children, ...rest }: Props) {
  return (
    <section aria-label={label} {...rest}>
      <div class="section-head">
        {mark}
        <h2>{title}</h2>
        {beside}
      </div>
      {children}
    </section>
  );
}
