import { Button } from "../ui/controls";

interface Key {
  /** As the daemon calls it. */
  name: string;
  label: string;
  /** What is drawn, if not the label. */
  sign?: string;
  /** It may close a dialog. */
  decides?: boolean;
}

const DIGITS = [..."1234567890"].map((name): Key => ({ name, label: name, decides: true }));

const ARROWS: Key[] = [
  { name: "left", label: "Left", sign: "←" },
  { name: "up", label: "Up", sign: "↑" },
  { name: "down", label: "Down", sign: "↓" },
  { name: "right", label: "Right", sign: "→" },
];

const WORDS: Key[] = [
  { name: "esc", label: "Esc", decides: true },
  { name: "tab", label: "Tab" },
  { name: "space", label: "Space" },
  { name: "enter", label: "Enter", decides: true },
];

interface Props {
  /** Whether any key can be pressed. */
  ready: boolean;
  /** Whether the screen has been there for long enough to be answered. */
  settled: boolean;
  press: (name: string) => void;
}

/** The keys. One that is off keeps the focus, so that a keyboard's user keeps their place. */
export function Keypad({ ready, settled, press }: Props) {
  const button = ({ name, label, sign, decides }: Key) => {
    const off = !ready || (decides && !settled);
    return (
      <Button
        key={name}
        repeats={!decides}
        aria-label={label}
        aria-disabled={off}
        onClick={() => off || press(name)}
      >
        {sign ?? label}
      </Button>
    );
  };
  return (
    <fieldset class="keypad" aria-label="Keys">
      <div class="digits">{DIGITS.map(button)}</div>
      <div>{ARROWS.map(button)}</div>
      <div>{WORDS.map(button)}</div>
    </fieldset>
  );
}
