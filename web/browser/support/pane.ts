import type { Locator, Page } from "@playwright/test";

/** Unfolds the facts and the record of the session that is shown. */
export async function details(page: Page): Promise<Locator> {
  await page.getByRole("button", { name: "Details", exact: true }).click();
  return page.getByRole("complementary", { name: "Details" });
}

/** Opens a dialog from the menu of the session that is shown. */
export async function task(page: Page, name: string): Promise<Locator> {
  await page.getByRole("button", { name: "Session actions" }).click();
  await page.getByRole("menuitem", { name }).click();
  return page.getByRole("dialog", { name });
}

export const tab = (page: Page, name: string) =>
  page.getByRole("navigation", { name: "Session", exact: true }).getByRole("link", { name });
