import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { section, test, titlesIn } from "./support/world";

test("a reported session names its client, and claims no figures", async ({ page, world }) => {
  await world.open();
  const session = ["--client", "aider", "--session", "run-1", "--pid", `${process.pid}`];
  world.daemon.run("report", "blocked", ...session, "--message", "Apply the edit?");
  await expect(titlesIn(page, "Needs you")).toHaveText(["run-1 · aider"]);
  await page.getByRole("link", { name: "History" }).click();
  await expect(page.locator(".client-total")).toHaveText(/^aider.*No calls or tokens recorded$/);
});

test("an agent with no ACP server is continued only in a terminal", async ({ page, world }) => {
  cpSync(join(import.meta.dirname, "../../testdata/captures/pi/.pi"), join(world.home, ".pi"), {
    recursive: true,
  });
  await world.open("/history");
  const row = page.getByRole("listitem").filter({ hasText: "discount rules" });
  await expect(row).toContainText("Pi");
  await expect(row.getByRole("button", { name: "Continue" })).toHaveCount(0);
  await row.getByRole("link").click();
  await expect(page.getByText("Pi continues only in a terminal: whowaits resume")).toBeVisible();
  await expect(section(page, "Continue")).toHaveCount(0);
});
