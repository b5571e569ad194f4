import type { Locator, Page } from "@playwright/test";
import { SETTLE_MS } from "../../src/keys/guard";

/**
 * Presses a button. The page drops a press on one that has only just moved, so like a person this
 * presses again if nothing was sent.
 */
export async function press(button: Locator, how: "click" | "tap" = "click"): Promise<void> {
  const dropped = button.page().getByRole("alert").filter({ hasText: "Nothing was sent." });
  for (;;) {
    await button[how]();
    if (!(await dropped.isVisible())) return;
    await dropped.getByRole("button").click();
  }
}

/** Presses a button that answers an ask, and returns the daemon's status. */
export async function decide(button: Locator, how: "click" | "tap" = "click"): Promise<number> {
  const isAnswer = (url: string) => url.endsWith("/answer");
  const answered = button.page().waitForResponse((got) => isAnswer(got.url()), { timeout: 0 });
  await press(button, how);
  return (await answered).status();
}

/**
 * Presses a key that changes a session. The page drops one that comes too soon, so like a person
 * this takes a moment to look, and presses again if nothing was sent.
 */
export async function pressKey(page: Page, key: string): Promise<void> {
  const dropped = page.getByRole("alert").filter({ hasText: "Nothing was sent." });
  do {
    await page.waitForTimeout(SETTLE_MS);
    await page.keyboard.press(key);
  } while (await dropped.isVisible());
}
