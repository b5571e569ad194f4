import "./shell.css";
import type { FunctionComponent } from "preact";
import { useEffect } from "preact/hooks";
import { Notice } from "../answer/notice";
import { bearer } from "../api/bearer";
import { api } from "../api/client";
import { attempt } from "../api/sign-in";
import { Keyboard } from "../keys/keyboard";
import { lostAt } from "../live/clock";
import { followLive } from "../live/stream";
import { chosenView, NowPage } from "../now/page";
import { SessionPage } from "../session/page";
import type { View } from "../session/view";
import { renewPush } from "../settings/push";
import { clients } from "../text/names";
import { onDemand } from "../ui/on-demand";
import { Empty } from "../ui/states";
import { followDevice } from "./device";
import { HiddenNotice } from "./hidden-notice";
import { address, param } from "./router";
import { SignIn } from "./sign-in";
import { closeStaleNotifications } from "./stale-notifications";
import { showCountInTab } from "./tab";
import { TopBar } from "./top-bar";
import { wide } from "./wide";

const later = (name: Exclude<keyof typeof import("./pages"), "Screen">) =>
  onDemand(async () => (await import("./pages"))[name]);

const PAGES = new Map<string, FunctionComponent>([
  ["/", NowPage],
  ["/activity", later("ActivityPage")],
  ["/history", later("HistoryPage")],
  ["/insights", later("InsightsPage")],
  ["/search", later("SearchPage")],
  ["/sources", later("SourcesPage")],
  ["/settings", later("SettingsPage")],
  ["/new", later("StartPage")],
]);

const SESSION_VIEWS = new Map<string, View>([
  ["", "conversation"],
  ["/changes", "changes"],
  ["/screen", "screen"],
]);

export function App() {
  // Pairing retires the old bearer, so nothing may be sent with it meanwhile.
  const signedIn = bearer.value !== null && !attempt.value.busy;
  return signedIn ? <Dashboard /> : <SignIn />;
}

function Dashboard() {
  useEffect(followLive, [bearer.value]);
  useEffect(followDevice, [bearer.value]);
  // A daemon that is back may be a newer one.
  useEffect(() => void loadClients(), [bearer.value, lostAt.value === null]);
  useEffect(showCountInTab, []);
  useEffect(closeStaleNotifications, []);
  // Settings shows push as off if this fails, and says why when it is turned on there.
  useEffect(() => void renewPush().catch(() => {}), [bearer.value]);
  const path = address.value.pathname;
  return (
    <>
      <TopBar />
      <main class="column">
        <HiddenNotice />
        <Route path={path} />
      </main>
      <Notice key={path} />
      <Keyboard />
    </>
  );
}

function Route({ path }: { path: string }) {
  // The address of a session beside the list also works where there is no room for both.
  if (path === "/" && param("session") && !wide.value) {
    return <SessionPage id={param("session")} view={chosenView()} />;
  }
  const Page = PAGES.get(path);
  if (Page) return <Page />;
  const [, id, rest = ""] = path.match(/^\/sessions\/([^/]+)(.*)$/) ?? [];
  const view = SESSION_VIEWS.get(rest);
  if (id && view) return <SessionPage id={decodeURIComponent(id)} view={view} />;
  return <Empty title="There is no such page" />;
}

/** Learns the agents' labels. If that fails, clients go by their own names. */
async function loadClients(): Promise<void> {
  clients.value = await api.clients().catch(() => clients.peek() ?? []);
}
