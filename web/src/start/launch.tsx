import { useState } from "preact/hooks";
import { api } from "../api/client";
import { refusedWith } from "../api/error";
import { now } from "../live/clock";
import { Failure } from "../ui/states";
import { Elapsed } from "../ui/status";
import { type Action, useAction } from "../ui/use-action";
import { TrustOffer } from "./trust";

interface Launch extends Omit<Action, "run"> {
  /** The folder that must be trusted before the launch can go on. */
  untrusted?: string;
  begin: (folder: string) => void;
  trust: () => void;
  abandon: () => void;
}

const needsTrust = (error: unknown) =>
  refusedWith(error, "untrusted_workspace") || refusedWith(error, "workspace_mismatch");

/** Runs a task that starts an agent in a folder, pausing for the user's trust if it lacks that. */
export function useLaunch(doing: string, task: (cwd: string) => Promise<unknown>): Launch {
  const { run, ...state } = useAction();
  const [untrusted, setUntrusted] = useState<string>();
  const abandon = () => setUntrusted(undefined);

  const begin = (folder: string) =>
    run(doing, async () => {
      abandon();
      await task(folder).catch((error) => {
        if (!needsTrust(error)) throw error;
        setUntrusted(folder);
      });
    });
  const trust = () =>
    run(doing, async () => {
      abandon();
      if (untrusted) await task((await api.setTrust(untrusted, true)).path);
    });
  return { ...state, untrusted, begin, trust, abandon };
}

/** Shows what a launch waits for, or why it failed. */
export function LaunchState({
  launch,
  agent,
  accept,
  elsewhere,
}: {
  launch: Launch;
  agent: string;
  accept: string;
  /** The name of the folder's machine, if that is not this one. */
  elsewhere?: string;
}) {
  if (launch.untrusted !== undefined) {
    return (
      <TrustOffer
        folder={launch.untrusted}
        accept={accept}
        elsewhere={elsewhere}
        onAccept={launch.trust}
        onCancel={launch.abandon}
      />
    );
  }
  if (launch.busy) return <Starting agent={agent} />;
  return launch.failed ? <Failure {...launch.failed} /> : null;
}

function Starting({ agent }: { agent: string }) {
  const [since] = useState(now.peek());
  return (
    <p class="quiet">
      <span role="status">Starting {agent}. This can take a minute.</span> <Elapsed since={since} />
    </p>
  );
}
