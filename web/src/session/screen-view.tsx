import type { Live } from "../api/types";
import { live } from "../live/view";
import { useDevice } from "../shell/device";
import { useCanAct } from "../ui/can-act";
import { onDemand } from "../ui/on-demand";
import { Empty, Loading } from "../ui/states";

const Screen = onDemand(async () => (await import("../shell/pages")).Screen);

/** The terminal of a running session, or why it cannot be shown. */
export function ScreenView({ row }: { row: Live | undefined }) {
  const known = useDevice() !== undefined && live.value !== null;
  const canAct = useCanAct();
  if (!known) return <Loading what="the screen" />;
  if (!canAct) return <Empty title="A read-only device cannot see the screen" />;
  if (!row?.can.includes("screen")) {
    return <Empty title="There is no screen">It is not running in a tmux or Herdr pane.</Empty>;
  }
  return <Screen row={row} />;
}
