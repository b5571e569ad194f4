import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";

/** The address being shown. Every view and its filters are read from it. */
export const address = signal(new URL(location.href));

export const param = (name: string) => address.value.searchParams.get(name) ?? "";

export const sessionPath = (id: string) => `/sessions/${encodeURIComponent(id)}`;

export const changesPath = (id: string) => `${sessionPath(id)}/changes`;

export const screenPath = (id: string) => `${sessionPath(id)}/screen`;

/** Whether Back or Forward led to the address being shown. */
export let cameByHistory = false;

export function watchLocation(): void {
  addEventListener("popstate", () => readLocation(true));
}

function readLocation(byHistory = false): void {
  cameByHistory = byHistory;
  address.value = new URL(location.href);
}

/** Changes filters without adding to the browser's history. An empty value removes one. */
export function setParams(values: Record<string, string>): void {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(values)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  history.replaceState(null, "", url);
  readLocation();
}

/** Shows another view. With `replace` it takes this one's place in the browser's history. */
export function navigate(href: string, { replace = false } = {}): void {
  if (replace) history.replaceState(null, "", href);
  else if (href !== location.pathname + location.search) history.pushState(null, "", href);
  readLocation();
  scrollTo(0, 0);
}

interface LinkProps {
  href: string;
  class?: string;
  title?: string;
  current?: boolean;
  /** What a plain click does, if more than going to `href`. */
  onFollow?: () => void;
  children: ComponentChildren;
}

/** A link to another view, followed without loading the page again. */
export function Link({ href, current, onFollow = () => navigate(href), ...rest }: LinkProps) {
  const follow = (event: MouseEvent) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    onFollow();
  };
  return <a {...rest} href={href} aria-current={current ? "page" : undefined} onClick={follow} />;
}
