import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { Button, TextButton } from "../ui/controls";
import { useSteady } from "./steady";

export interface SteadyProps {
  /** It looks like a link. */
  text?: boolean;
  /** No control lies below it, so it takes no other's place by moving down. */
  lowest?: boolean;
  subtle?: boolean;
  class?: string;
  title?: string;
  onClick: () => void;
  children: ComponentChildren;
}

/** A button for places that move. It takes a tap only once it has been still for a moment. */
export function SteadyButton({ text, lowest, onClick, ...rest }: SteadyProps) {
  const box = useRef<HTMLButtonElement>(null);
  const { steady, meant } = useSteady(box, lowest);
  const Kind = text ? TextButton : Button;
  return (
    <Kind
      {...rest}
      ref={box}
      aria-disabled={!steady}
      onClick={(event) => meant(event) && onClick()}
    />
  );
}
