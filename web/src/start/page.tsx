import "./start.css";
import { useCallback } from "preact/hooks";
import { machines, machineWith, manyMachines } from "../live/fleet";
import { live } from "../live/view";
import { useDevice } from "../shell/device";
import { useViewName } from "../shell/tab";
import { plain } from "../text/plain";
import { Empty, Failure, Loading } from "../ui/states";
import { POLL, useRead } from "../ui/use-read";
import { readChoices } from "./api";
import { enter, entered } from "./entered";
import { StartForm } from "./form";
import { Windows } from "./windows";
import { Workspaces } from "./workspaces";
import { Worktrees } from "./worktrees";

export function StartPage() {
  useViewName("New session");
  const device = useDevice();
  const chosen = machineWith(entered().machine ?? "");
  const machine = chosen && !chosen.local ? chosen.id : "";
  if (device?.role === "read_only") {
    return (
      <Empty title="This device is read-only">It can watch sessions, but not start one.</Empty>
    );
  }
  return (
    <div class="start">
      <div class="page-head">
        <h1>New session</h1>
        {manyMachines.value && <MachineChoice machine={machine} />}
      </div>
      {device ? (
        <OnMachine key={machine} machine={machine} admin={device.role === "admin"} />
      ) : (
        <Loading what="the folders and agents" />
      )}
    </div>
  );
}

function MachineChoice({ machine }: { machine: string }) {
  return (
    <select
      class="button"
      aria-label="Machine"
      value={machine}
      onChange={(event) => enter({ machine: event.currentTarget.value, folder: undefined })}
    >
      {machines.value.map(({ id, name, local, reachable }) => (
        <option key={id} value={local ? "" : id}>
          On {plain(name)}
          {!reachable && " (unreachable)"}
        </option>
      ))}
    </select>
  );
}

function OnMachine({ machine, admin }: { machine: string; admin: boolean }) {
  const read = useCallback(() => readChoices(machine), [machine]);
  const { value, error, refresh } = useRead(read, POLL);
  return (
    <>
      {error !== undefined && (
        <Failure doing="load the folders and agents" error={error} retry={refresh} />
      )}
      {!value && error === undefined && <Loading what="the folders and agents" />}
      {value && (
        <>
          <StartForm choices={value} machine={machine} />
          <Windows windows={value.windows} />
          <Worktrees folders={value.folders} machine={machine} onChange={refresh} />
          {/* Only the live view tells which sessions a change would close. */}
          <Workspaces
            folders={value.folders}
            editable={admin && !machine && live.value !== null}
            onChange={refresh}
          />
        </>
      )}
    </>
  );
}
