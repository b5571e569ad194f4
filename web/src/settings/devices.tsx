import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Device } from "../api/types";
import { updateDevice } from "../shell/device";
import { moment } from "../text/format";
import { plain } from "../text/plain";
import { Button, Field } from "../ui/controls";
import { confirmed, Dialog } from "../ui/dialog";
import { Section } from "../ui/section";
import { Failure, Loading } from "../ui/states";
import { useAction } from "../ui/use-action";
import { POLL, useRead } from "../ui/use-read";
import { ROLES } from "./names";
import { Pair } from "./pair";

/** Pairs, lists, renames and revokes devices, for an admin. */
export function DeviceSettings() {
  const { value: devices, error, refresh } = useRead(api.devices, POLL);
  const { failed, run } = useAction();
  const [renaming, setRenaming] = useState<Device>();
  const revoke = (device: Device) =>
    run("revoke the device", async () => {
      if (await mayRevoke(device)) await api.revoke(device.id).finally(refresh);
    });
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
              <DeviceRow
                key={device.id}
                device={device}
                onRename={() => setRenaming(device)}
                onRevoke={() => revoke(device)}
              />
            ))}
          </ul>
        )}
        {failed && <Failure {...failed} />}
      </Section>
      {renaming && (
        <Rename device={renaming} onRenamed={refresh} onClose={() => setRenaming(undefined)} />
      )}
    </>
  );
}

const mayRevoke = ({ name, current }: Device) =>
  confirmed({
    title: `Revoke ${plain(name)}?`,
    text: `${current ? "This is the device that you are using. " : ""}It is signed out at once, gets no more Web Push, and needs a new code to come back.`,
    accept: "Revoke device",
    danger: true,
  });

function DeviceRow(props: { device: Device; onRename: () => void; onRevoke: () => void }) {
  const { device } = props;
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
      <div class="actions">
        <Button aria-label={`Rename ${name}`} onClick={props.onRename}>
          Rename
        </Button>
        <Button aria-label={`Revoke ${name}`} onClick={props.onRevoke}>
          Revoke
        </Button>
      </div>
    </li>
  );
}

function Rename(props: { device: Device; onRenamed: () => void; onClose: () => void }) {
  const [name, setName] = useState(props.device.name);
  const { busy, failed, run } = useAction();
  const submit = (event: Event) => {
    event.preventDefault();
    void run("rename the device", async () => {
      updateDevice(await api.renameDevice(props.device.id, name));
      props.onRenamed();
      props.onClose();
    });
  };
  return (
    <Dialog title="Rename device" onClose={props.onClose}>
      <form class="field-row" onSubmit={submit}>
        <Field
          label="Name"
          value={name}
          onInput={(event) => setName(event.currentTarget.value)}
          onFocus={(event) => event.currentTarget.select()}
          maxLength={64}
          required
          autofocus
        />
        <Button type="submit" primary aria-disabled={busy}>
          Save
        </Button>
      </form>
      {failed && <Failure {...failed} />}
    </Dialog>
  );
}
