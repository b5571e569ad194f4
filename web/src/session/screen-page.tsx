import "./session.css";
import type { Live } from "../api/types";
import { live } from "../live/view";
import { useDevice } from "../shell/device";
import { useViewName } from "../shell/tab";
import { titleOf } from "../text/format";
import { useCanAct } from "../ui/can-act";
import { onDemand } from "../ui/on-demand";
import { Empty, Loading } from "../ui/states";
import { Heading } from "./heading";
import { Tabs } from "./tabs";
import { useRow } from "./use-row";

const Screen = onDemand(async () => (await import("../shell/pages")).Screen);

/** The pane of a running session, under its title. */
export function ScreenPage({ id }: { id: string }) {
  const row = useRow(id);
  useViewName(row ? `Screen of ${titleOf(row)}` : "Screen");
  return (
    <>
      <Tabs id={id} row={row} />
      <Heading title={row ? titleOf(row) : "Screen"} row={row} />
      <Pane row={row} />
    </>
  );
}

function Pane({ row }: { row: Live | undefined }) {
  const known = useDevice() !== undefined && live.value !== null;
  const canAct = useCanAct();
  if (!known) return <Loading what="the screen" />;
  if (!canAct) return <Empty title="A read-only device cannot see the screen" />;
  if (!row?.can.includes("screen")) {
    return <Empty title="There is no screen">It is not running in a tmux or Herdr pane.</Empty>;
  }
  return <Screen row={row} />;
}
