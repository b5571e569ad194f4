import "./menu.css";
import type { ComponentChildren } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import { Button, type ButtonProps, classes } from "./controls";

type Props = Omit<ButtonProps, "children"> & {
  /** The name of the menu and of its button. */
  label: string;
  /** What the button shows. It is three dots unless given. */
  face?: ComponentChildren;
  /** Items, with an `hr` between groups. A dialog that an item opens belongs outside the menu. */
  children: ComponentChildren;
};

/** A button that opens a list of actions. Arrows move through them, and Escape or Tab closes it. */
export function Menu({ label, face, children, ...button }: Props) {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);
  const close = () => list.current?.hidePopover();
  const show = (opener: HTMLElement) => {
    if (!list.current) return;
    // Safari does not focus a button that is clicked, and the focus must have a place to return to.
    opener.focus();
    if (!list.current.togglePopover()) return;
    place(list.current, opener.getBoundingClientRect());
    itemsOf(list.current)[0]?.focus({ preventScroll: true });
  };
  return (
    <>
      <Button
        {...button}
        aria-label={label}
        aria-haspopup="menu"
        aria-expanded={open}
        popovertarget={id}
        onClick={(event) => {
          // The browser would open it too, but tell of that only after it may have been drawn.
          event.preventDefault();
          show(event.currentTarget);
        }}
      >
        {face ?? (
          <svg class="icon dots" viewBox="0 0 16 16" aria-hidden="true">
            <path d="M3 8h.01M8 8h.01M13 8h.01" />
          </svg>
        )}
      </Button>
      <div
        ref={list}
        id={id}
        class="menu"
        popover="auto"
        role="menu"
        aria-label={label}
        onToggle={(event) => setOpen(event.currentTarget.matches(":popover-open"))}
        onClickCapture={(event) => (event.target as Element).closest(ITEMS) && close()}
        onKeyDown={(event) => {
          // The page's own keys rest while a menu is open.
          event.stopPropagation();
          if (event.key === "Tab") close();
          else moveFocus(event, itemsOf(event.currentTarget));
        }}
      >
        {children}
      </div>
    </>
  );
}

/** Closes its menu and then acts. With `checked`, it is one that is on or off. */
export function MenuItem(props: {
  onClick: () => void;
  checked?: boolean;
  danger?: boolean;
  disabled?: boolean;
  children: ComponentChildren;
}) {
  const { checked, danger, ...rest } = props;
  const role =
    checked === undefined
      ? ({ role: "menuitem" } as const)
      : ({ role: "menuitemcheckbox", "aria-checked": checked } as const);
  return (
    <button type="button" class={classes(danger && "problem")} tabIndex={-1} {...role} {...rest} />
  );
}

const ITEMS = "[role^=menuitem]:enabled";

const itemsOf = (list: HTMLElement) => [...list.querySelectorAll<HTMLElement>(ITEMS)];

function moveFocus(event: KeyboardEvent, items: HTMLElement[]): void {
  const at = items.indexOf(event.target as HTMLElement);
  const to = { ArrowDown: at + 1, j: at + 1, ArrowUp: at - 1, k: at - 1, Home: 0, End: -1 }[
    event.key
  ];
  if (to === undefined) return;
  event.preventDefault();
  items.at(to % items.length)?.focus();
}

/** Puts a list below its button, or above if it fits only there, and inside the window. */
function place(list: HTMLElement, button: DOMRect): void {
  const GAP = 4;
  const { offsetWidth: width, offsetHeight: height } = list;
  const fitsBelow = button.bottom + height + 2 * GAP <= innerHeight;
  const top = fitsBelow ? button.bottom + GAP : button.top - height - GAP;
  const left = button.right - width >= GAP ? button.right - width : button.left;
  list.style.top = `${Math.max(GAP, top)}px`;
  list.style.left = `${Math.max(GAP, Math.min(left, innerWidth - width - GAP))}px`;
}
