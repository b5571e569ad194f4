import "./start.css";
import { api } from "../api/client";
import { useDevice } from "../shell/device";
import { useViewName } from "../shell/tab";
import { Empty, Failure, Loading } from "../ui/states";
import { POLL, useRead } from "../ui/use-read";
import { StartForm } from "./form";
import { Workspaces } from "./workspaces";

const RECENT_SESSIONS = 100;

async function read() {
  const [hosting, recent] = await Promise.all([
    api.hosting(),
    // Suggestions are not worth failing for.
    api.sessions({ limit: RECENT_SESSIONS }).catch(() => undefined),
  ]);
  const used = recent ? [...recent.running, ...recent.sessions] : [];
  const folders = [
    ...hosting.workspaces.filter(({ trusted }) => trusted).map(({ path }) => path),
    ...used.flatMap(({ directory }) => directory || []),
  ];
  return { ...hosting, folders: [...new Set(folders)] };
}

export function StartPage() {
  useViewName("New session");
  const { value, error, refresh } = useRead(read, POLL);
  if (useDevice()?.role === "read_only") {
    return (
      <Empty title="This device is read-only">It can watch sessions, but not start one.</Empty>
    );
  }
  return (
    <div class="start">
      <div class="page-head">
        <h1>New session</h1>
      </div>
      {error !== undefined && (
        <Failure doing="load the folders and agents" error={error} retry={refresh} />
      )}
      {!value && error === undefined && <Loading what="the folders and agents" />}
      {value && (
        <>
          <StartForm agents={value.agents} folders={value.folders} />
          <Workspaces workspaces={value.workspaces} onChange={refresh} />
        </>
      )}
    </div>
  );
}
