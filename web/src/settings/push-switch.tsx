import type { Notifications } from "../api/types";
import { Button } from "../ui/controls";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";
import { PushError, pushObstacle, turnPushOff, turnPushOn } from "./push";

interface Props {
  settings: Notifications;
  readOnly: boolean;
  onChange: () => void;
}

/** Turns Web Push on or off for this device, or says why that is impossible. */
export function PushSwitch({ settings, readOnly, onChange }: Props) {
  const { busy, failed, run } = useAction();
  const { subscribed, vapid_public_key: key } = settings;
  const obstacle = readOnly ? "A read-only device cannot turn it on." : pushObstacle();
  const toggle = () =>
    subscribed
      ? run("turn push off", () => turnPushOff().finally(onChange))
      : run("turn push on", () => turnPushOn(key).finally(onChange));
  return (
    <li class="setting">
      <div>
        <strong>Push to this device</strong>
        <p class="note" role="status">
          {obstacle ?? (subscribed ? "On, also while the dashboard is closed." : "Off.")}
        </p>
      </div>
      {subscribed || !obstacle ? (
        <Button primary={!subscribed} aria-disabled={busy} onClick={toggle}>
          {subscribed ? "Turn off" : "Turn on"}
        </Button>
      ) : (
        <span class="tag">Unavailable</span>
      )}
      {failed?.error instanceof PushError ? (
        <p class="failure" role="alert">
          {failed.error.message}
        </p>
      ) : (
        failed && <Failure {...failed} />
      )}
    </li>
  );
}
