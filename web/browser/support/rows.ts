import type { Page } from "@playwright/test";
import type { Live, LiveView } from "../../src/api/types";

/** A session's row in Now's list. */
export const rowOf = (page: Page, name: string) =>
  page.locator(".live-row").filter({ has: page.getByRole("link", { name, exact: true }) });

/** The session beside Now's list. */
export const pane = (page: Page) => page.getByRole("region", { name: "Chosen session" });

/** Shows these rows in place of the daemon's. The page reconnects, and so sees each change to them. */
export async function showRows(
  page: Page,
  rows: () => Live[],
  fleet?: LiveView["fleet"],
): Promise<void> {
  await page.route("**/api/events", (route) => {
    const view = {
      v: 1,
      catalog_version: { generation: "rows", revision: 1 },
      index: { done: 0, total: 0, complete: true },
      sessions: rows(),
      fleet,
      now: Date.now() / 1000,
    };
    const body = `event: snapshot\ndata: ${JSON.stringify(view)}\n\n`;
    return route.fulfill({ contentType: "text/event-stream", body });
  });
}

/** Accepts what the page posts to a route of any session, and gives the bodies as they come. */
export async function accept(page: Page, name: string): Promise<unknown[]> {
  const bodies: unknown[] = [];
  await page.route(`**/api/agents/*/${name}`, (route) => {
    bodies.push(route.request().postDataJSON());
    return route.fulfill({ json: {} });
  });
  return bodies;
}
