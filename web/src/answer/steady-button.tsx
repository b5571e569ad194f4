import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { useSteady } from "./steady";

export interface SteadyProps {
  /** It looks like a link. */
  text?: boolean;
  /** No control lies below it, so it takes no other's place by moving down. */
  lowest?: boolean;
  class?: string;
  title?: string;
  onClick: () => void;
  children: ComponentChildren;
}

/** A button for places that move. It takes a tap only once it has been still for a moment. */
export function SteadyButton({ text, lowest, class: own = "", onClick, ...rest }: SteadyProps) {
  const box = useRef<HTMLButtonElement>(null);
  const { steady, meant } = useSteady(box, lowest);
  return (
    <button
      {...rest}
      ref={box}
      type="button"
      class={`${text ? "text-button" : "button"} ${own}`}
      aria-disabled={!steady}
      onClick={(event) => meant(event) && onClick()}
    />
  );
}
