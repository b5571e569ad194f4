import type { ComponentChildren } from "preact";
import type { Live, Session } from "../api/types";
import { choose } from "../now/selection";
import { navigate, sessionPath } from "../shell/router";
import { hourOrDate, project, titleOf } from "../text/format";
import { clientLabel } from "../text/names";
import { plain } from "../text/plain";
import { AgentMark } from "../ui/agent-mark";
import { Place } from "../ui/place";
import { StatusIcon } from "../ui/status";
import type { Offer } from "./commands";
import { run } from "./dispatch";

/** One line of the palette. */
export interface Item {
  id: string;
  name: string;
  /** More words that it is found by. */
  about?: string;
  icon?: ComponentChildren;
  aside?: ComponentChildren;
  run: () => void;
}

export const liveItem = (row: Live): Item => ({
  id: `session ${row.id}`,
  name: plain(titleOf(row)),
  about: [project(row.project), row.branch, clientLabel(row.client), row.machine].join(" "),
  icon: <StatusIcon state={row} />,
  aside: <Place {...row} />,
  run: () => choose(row.id),
});

export const pastItem = (session: Session): Item => ({
  id: `session ${session.id}`,
  name: plain(titleOf(session)),
  icon: <AgentMark client={session.client} />,
  aside: (
    <>
      <Place {...session} /> <time>{hourOrDate(session.last_seen)}</time>
    </>
  ),
  run: () => navigate(sessionPath(session.id)),
});

export function commandItem(offer: Offer): Item {
  const { name, keys } = offer.command;
  return {
    id: `command ${name}`,
    name,
    aside: keys?.[0] && <kbd>{keys[0]}</kbd>,
    run: () => run(offer, performance.now()),
  };
}

const link = (name: string, href: string): Item => ({
  id: `page ${href}`,
  name,
  aside: "Page",
  run: () => navigate(href),
});

export const pageItems = (canAct: boolean) => [
  link("Now", "/"),
  link("Activity", "/activity"),
  link("History", "/history"),
  link("Insights", "/insights"),
  link("Sources", "/sources"),
  link("Settings", "/settings"),
  ...(canAct ? [link("New session", "/new")] : []),
];

export const searchItem = (q: string): Item => ({
  ...link(`Search all conversations for “${q}”`, `/search?${new URLSearchParams({ q })}`),
  aside: undefined,
});
