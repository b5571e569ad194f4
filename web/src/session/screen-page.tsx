import "./session.css";
import type { Live } from "../api/types";
import { live, liveRows } from "../live/view";
import { useDevice } from "../shell/device";
import { Link, sessionPath } from "../shell/router";
import { useViewName } from "../shell/tab";
import { titleOf } from "../text/format";
import { useCanAct } from "../ui/can-act";
import { Empty, Failure, Loading } from "../ui/states";
import { StatusIcon, statusName } from "../ui/status";
import { useRead } from "../ui/use-read";

const loadScreen = () => import("../screen/screen");

/** The pane of a running session, under its title. */
export function ScreenPage({ id }: { id: string }) {
  const row = liveRows.value.find((other) => other.id === id);
  useViewName(row ? `Screen of ${titleOf(row)}` : "Screen");
  return (
    <div class="screen-page">
      <div class="page-head">
        <h1 class="clip">{row ? titleOf(row) : "Screen"}</h1>
        <Link class="button" href={sessionPath(id)}>
          Conversation
        </Link>
        {row && (
          <p class="note">
            <StatusIcon state={row} /> {statusName(row)}
          </p>
        )}
      </div>
      <Pane row={row} />
    </div>
  );
}

function Pane({ row }: { row: Live | undefined }) {
  const known = useDevice() !== undefined && live.value !== null;
  const canAct = useCanAct();
  const { value: loaded, error } = useRead(loadScreen);
  if (!known) return <Loading what="the screen" />;
  if (!canAct) return <Empty title="A read-only device cannot see the screen" />;
  if (!row?.can.includes("screen")) {
    return <Empty title="There is no screen">It is not running in a tmux or Herdr pane.</Empty>;
  }
  if (loaded) return <loaded.Screen row={row} />;
  if (error === undefined) return <Loading what="the screen" />;
  // A browser remembers that a module failed to load, and a newer daemon has other ones.
  return <Failure doing="load this view" error={error} retry={() => location.reload()} />;
}
