import type { Live } from "../api/types";
import { useCommands } from "../keys/commands";
import { Link, navigate } from "../shell/router";
import { count } from "../text/format";
import { useCanAct } from "../ui/can-act";
import { LinesChanged } from "../ui/lines-changed";
import { useRefresh } from "../ui/use-read";
import type { Conversation } from "./conversation";
import type { View } from "./view";

const RECOUNT_MS = 10_000;

const TABS: { view: View; name: string; key: string }[] = [
  { view: "conversation", name: "Conversation", key: "c" },
  { view: "changes", name: "Changes", key: "v" },
  { view: "screen", name: "Screen", key: "s" },
];

interface Props {
  view: View;
  hrefOf: (view: View) => string;
  row: Live | undefined;
  conversation: Conversation;
}

/** Leads between the views of one session. */
export function Tabs({ view: shown, hrefOf, row, conversation }: Props) {
  const canAct = useCanAct();
  const hasScreen = shown === "screen" || (canAct && row?.can.includes("screen"));
  const tabs = TABS.filter(({ view }) => view !== "screen" || hasScreen);
  useCommands(
    ...tabs.map(({ view, name, key }) => ({
      name: `Show the ${name.toLowerCase()}`,
      keys: [key],
      run: () => view === shown || navigate(hrefOf(view)),
    })),
  );
  return (
    <nav class="session-tabs" aria-label="Session">
      {tabs.map(({ view, name, key }) => (
        <Link key={view} href={hrefOf(view)} current={view === shown} title={`${name} (${key})`}>
          {name} {view === "changes" && <Counts row={row} conversation={conversation} />}
        </Link>
      ))}
    </nav>
  );
}

function Counts({ row, conversation }: Pick<Props, "row" | "conversation">) {
  // Counting reads every edit, so a turn under way is not counted after each message.
  const working = row?.status === "working";
  useRefresh(conversation.countChanges, {
    after: [row?.status, working || row?.stored],
    everyMs: working || !row ? RECOUNT_MS : undefined,
  });
  const changes = conversation.changes.value;
  if (!changes?.files) return null;
  return (
    <span class="counts">
      {count(changes.files)}{" "}
      {changes.added + changes.removed > 0 && (
        <span class="quiet">
          (<LinesChanged {...changes} />)
        </span>
      )}
    </span>
  );
}
