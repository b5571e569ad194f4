import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { section, test } from "./support/world";

const check = (page: Page, name: string) =>
  section(page, "Claude Code")
    .getByRole("listitem")
    .filter({ has: page.getByText(name, { exact: true }) });

test("it tells what works and what to fix, and notices the fix", async ({ page, world }) => {
  world.claude("Migrate").status("busy");
  await world.hurryPolls();
  await world.open("/sources");
  await expect(check(page, "Transcripts")).toContainText(/^OK.*1 file at .*Spoke .* ago$/);
  await expect(check(page, "Hooks")).toContainText(/^Warning.*Fix: run whowaits setup claude$/);
  await expect(section(page, "Not found")).toContainText("Herdr");

  world.daemon.run("setup", "claude", "--yes");
  await expect(check(page, "Hooks")).toContainText(/^OK.*installed in/);

  writeFileSync(join(world.home, ".claude/settings.json"), "{");
  await expect(check(page, "Hooks")).toContainText(/^Broken.*not valid JSON/);
});

test("a skipped line is listed, with its file's name as text", async ({ page, world }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  const name = `<img src=x>${"long".repeat(30)}`;
  world.claude("Migrate", { directory: `/\x1b[31m${name}` }).line("not JSON");
  await world.open("/sources");
  const claude = section(page, "Claude Code");
  await expect(claude.getByText(`projects/-${name}/`)).toBeVisible();
  await expect(claude).toContainText("lines skipped as not valid JSON: 1");
  await expect(page.locator("img")).toHaveCount(0);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(375);
});

test("it shows that it is loading, and that it failed", async ({ page, world }) => {
  let fail = () => {};
  const failing = new Promise<void>((resolve) => {
    fail = resolve;
  });
  await page.route("**/api/sources", async (route) => {
    await failing;
    await route.fulfill({ status: 500, json: { error: "the disk is full", code: "internal" } });
  });
  await world.hurryPolls();
  await world.open();
  await page.getByRole("main").getByRole("link", { name: "Sources" }).click();
  await expect(page.getByRole("status")).toHaveText("Loading the sources…");

  fail();
  await expect(page.getByRole("alert")).toContainText("Could not check the sources.");
  await expect(page.getByRole("button", { name: "Retry" })).toBeVisible();
  await page.unrouteAll({ behavior: "wait" });
  await expect(section(page, "Not found")).toBeVisible();
  await expect(page.getByRole("alert")).toHaveCount(0);

  await world.daemon.stop();
  await expect(page.getByText("Could not check the sources.")).toBeVisible();
  await expect(section(page, "Not found")).toBeVisible();
});
