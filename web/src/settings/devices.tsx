import { useRef, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Device } from "../api/types";
import { moment } from "../text/format";
import { plain } from "../text/plain";
import { Caution } from "../ui/caution";
import { Button } from "../ui/controls";
import { Section } from "../ui/section";
import { Failure, Loading } from "../ui/states";
import { useAction } from "../ui/use-action";
import { POLL, useRead } from "../ui/use-read";
import { ROLES } from "./names";
import { Pair } from "./pair";

/** Pairs, lists and revokes devices, for an admin. */
export function DeviceSettings() {
  const { value: devices, error, refresh } = useRead(api.devices, POLL);
  const { failed, run } = useAction();
  const revoke = (id: string) => run("revoke the device", () => api.revoke(id).finally(refresh));
  return (
    <>
      <Pair devices={devices ?? []} />
      <Section title="Devices">
        {error !== undefined && <Failure doing="list the devices" error={error} retry={refresh} />}
        {!devices && error === undefined && <Loading what="the devices" />}
        {devices && (
          <ul class="card rows">
            {devices.length === 0 && <li class="setting quiet">No device is paired.</li>}
            {devices.map((device) => (
              <DeviceRow key={device.id} device={device} onRevoke={() => revoke(device.id)} />
            ))}
          </ul>
        )}
        {failed && <Failure {...failed} />}
      </Section>
    </>
  );
}

function DeviceRow({ device, onRevoke }: { device: Device; onRevoke: () => void }) {
  const [asking, setAsking] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  const close = () => {
    setAsking(false);
    button.current?.focus();
  };
  const name = plain(device.name);
  const dates = [
    device.created_at && `Paired ${moment(device.created_at)}`,
    device.last_used_at && `last used ${moment(device.last_used_at)}`,
  ];
  return (
    <li class="setting">
      <div>
        <div class="actions">
          <strong>{name}</strong>
          <span class="tag">{ROLES[device.role]}</span>
          {device.current && <span class="tag">This device</span>}
        </div>
        <p class="note">{dates.filter(Boolean).join(", ")}</p>
      </div>
      <Button
        ref={button}
        aria-label={`Revoke ${name}`}
        aria-expanded={asking}
        onClick={() => setAsking(!asking)}
      >
        Revoke
      </Button>
      {asking && (
        <Caution
          title={`Revoke ${name}?`}
          accept="Revoke device"
          onAccept={() => {
            close();
            onRevoke();
          }}
          onCancel={close}
        >
          {device.current ? "This is the device that you are using. " : ""}It is signed out at once,
          gets no more Web Push, and needs a new code to come back.
        </Caution>
      )}
    </li>
  );
}
