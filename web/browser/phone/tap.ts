// The phone of e2e/phone_test.go, which brings a real agent to an ask and then checks the effect.
import { expect, test } from "@playwright/test";
import { decide } from "../support/decide";
import { section } from "../support/world";

function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set: run this through e2e/phone_test.go`);
  return value;
}

test("a phone pairs, reads the ask on Now and answers it", async ({ page }) => {
  await page.goto(setting("PAIRING_LINK"));
  const row = section(page, "Needs you").getByRole("listitem");
  await expect(row).toContainText(setting("ASK"));
  const session = await row.getByRole("link").getAttribute("href");
  const button = row.getByRole("button", { name: new RegExp(setting("BUTTON")) }).first();
  await expect(button).toBeInViewport({ ratio: 1 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);

  expect(await decide(button, "tap")).toBe(200);
  await expect(row).toHaveCount(0);

  await page.goto(new URL(session ?? "", page.url()).href);
  await page.getByRole("button", { name: "Details" }).tap();
  const record = section(page, "Record").getByRole("listitem").first();
  await expect(record).toContainText(`${setting("RECORD")} from`);
  await expect(record).toContainText("Android");
  await expect(record).toContainText(setting("ASK"));
});
