import { expect } from "@playwright/test";
import { expectAccessible } from "./support/axe";
import { minutesAgo, section, test } from "./support/world";

test("changes show as spans and in words", async ({ page, world }) => {
  const session = world
    .claude("Migrate", { at: minutesAgo(50) })
    .status("waiting", "permission prompt");
  session.at = undefined;
  await world.open("/activity");
  const lane = section(page, "Sessions over time").getByRole("listitem");
  await expect(lane.getByTitle(/^Blocked for 50m/)).toBeVisible();

  const newest = page.locator(".entry").first();
  session.status("busy");
  await expect(newest).toContainText(/Migrate.*Working.*was blocked 50m \d\ds/);
  session.reply("Done.").status("idle");
  await expect(newest).toContainText(/Finished.*was working/);
  await expect(lane.getByTitle(/^Working for/)).toHaveCount(1);
  await expect(lane.getByTitle(/^Unknown/)).toHaveCount(0);

  await page.getByRole("button", { name: "1h" }).click();
  await expect(page).toHaveURL(/\/activity\?period=1h$/);
  await expect(newest).toContainText("Finished");
});

test("what happened while the daemon was down is drawn as unknown", async ({ page, world }) => {
  await world.open("/activity");
  await expect(page.getByText("Nothing happened in this period")).toBeVisible();
  const session = world.claude("Vanishes").status("busy");
  await expect(page.locator(".entry")).toContainText(["first seen"]);

  await world.daemon.stop();
  session.exit();
  await world.daemon.start();
  await expect(page.getByTitle(/^Unknown for/)).toBeVisible();
  await expect(page.locator(".entry")).toHaveCount(1);
  await expect(page.getByTitle(/^Not watching for .*stopped$/).first()).toBeVisible();
  await expect(page.getByTitle(/^Working for at least/)).toBeVisible();
  await expect(page.getByRole("img", { name: /^Gone when watching resumed at/ })).toBeVisible();
  await expect(page.locator(".unwatched-line")).toContainText([
    /Vanishes.*Gone when watching resumed.*was working/,
    /Watching resumed.*whowaits was stopped/,
  ]);
  await expectAccessible(page);

  await page.getByRole("link", { name: "Now" }).click();
  await expect(section(page, "Finished")).toContainText("gone when watching resumed");
});

test("it says so when recording is off", async ({ page, world }) => {
  await world.daemon.start("--timeline=false");
  await page.goto(world.daemon.link);
  await page.getByRole("link", { name: "Activity" }).click();
  await expect(page.getByText("The timeline is turned off")).toBeVisible();
});
