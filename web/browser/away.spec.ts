import { expect } from "@playwright/test";
import { test } from "./support/world";

test("away mode is switched on Now, which says when it needs setup", async ({ page, world }) => {
  world.claude("Busy").status("busy");
  await world.open();
  await page.getByRole("button", { name: "Away mode" }).click();
  await page.getByRole("button", { name: "2 hours", exact: true }).click();
  await expect(page.getByRole("alert")).toContainText("whowaits setup claude");
  await page.getByRole("button", { name: "Switch off" }).click();
  await expect(page.getByRole("button", { name: "Away mode" })).toBeVisible();
});
