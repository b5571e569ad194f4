import { effect } from "@preact/signals";
import { liveRows } from "../live/view";
import { address, navigate, sessionPath } from "../shell/router";

/** While the page shows a session whose agent has not told its id, moves it to the real one once there is one. */
export function followPlaceholder(placeholder: string): void {
  const stop = effect(() => {
    const shown = address.value.pathname.startsWith(sessionPath(placeholder));
    // The placeholder is the name of the tmux session.
    const real = liveRows.value.find(
      ({ id, terminal }) => id !== placeholder && terminal?.target.startsWith(`${placeholder}:`),
    );
    if (shown && !real) return;
    queueMicrotask(() => {
      stop();
      if (!shown || !real) return;
      history.replaceState(null, "", sessionPath(real.id));
      navigate(sessionPath(real.id));
    });
  });
}
