import { useEffect } from "preact/hooks";
import { isTaken } from "../search/focus";
import { offers } from "./commands";

/** Runs the offered commands by their keys. The app shows one, on every page. */
export function Keyboard() {
  useEffect(() => {
    const press = (event: KeyboardEvent) => {
      if (isTaken(event)) return;
      const offer = offers.value.filter(({ command }) => command.keys?.includes(event.key)).at(-1);
      if (!offer || (event.repeat && !offer.command.repeats)) return;
      event.preventDefault();
      offer.command.run();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
  return null;
}
