import type { components } from "../api/schema";

/** What a push holds. The notification that shows it keeps it as its data. */
export type Payload = components["schemas"]["PushPayload"];

const UNREADABLE: Payload = {
  kind: "burst",
  title: "whowaits",
  body: "An agent may need you.",
  tag: "unreadable",
  path: "/",
  url: "/",
  sessions: [],
};

/** Reads a push. Browsers end a subscription whose pushes show nothing, so it always gives one. */
export function readPayload(text: string): Payload {
  try {
    return { ...UNREADABLE, ...JSON.parse(text) };
  } catch {
    return UNREADABLE;
  }
}

/** Returns the path, with the ask that it names, if it stays on this origin, and otherwise that of Now. */
export function ownPath(path: string, origin: string): string {
  try {
    const url = new URL(path, origin);
    // A browser would take a path that starts with two slashes for another host.
    if (url.origin !== origin || url.pathname.startsWith("//")) return "/";
    // No other fragment is kept, since one can sign the browser in anew.
    return url.pathname + (/^#ask(=[^&]*)?$/.test(url.hash) ? url.hash : "");
  } catch {
    return "/";
  }
}
