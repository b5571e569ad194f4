import "./settings.css";
import { useDevice } from "../shell/device";
import { useViewName } from "../shell/tab";
import { plain } from "../text/plain";
import { Section } from "../ui/section";
import { Loading } from "../ui/states";
import { DeviceSettings } from "./devices";
import { Log } from "./log";
import { ROLES } from "./names";
import { NotificationSettings } from "./notifications";
import { RetentionSettings } from "./retention";

export function SettingsPage() {
  useViewName("Settings");
  const device = useDevice();
  if (!device) return <Loading what="the settings" />;
  return (
    <div class="settings">
      <div class="page-head">
        <h1>Settings</h1>
        <p class="quiet">
          This device: {plain(device.name)}, {ROLES[device.role].toLowerCase()}
        </p>
      </div>
      {device.role === "admin" && <DeviceSettings />}
      <NotificationSettings readOnly={device.role === "read_only"} />
      <RetentionSettings />
      <Log />
      {device.role !== "admin" && (
        <Section title="Devices">
          <p class="card setting quiet">
            Only an admin device can pair, list, rename and revoke devices.
          </p>
        </Section>
      )}
    </div>
  );
}
