import { expect } from "@playwright/test";
import { liveRow } from "../src/api/fixtures";
import { expectAccessible } from "./support/axe";
import { button } from "./support/hosting";
import { showRows } from "./support/rows";
import { section, test } from "./support/world";

test.use({ viewport: { width: 375, height: 700 } });

const dialog = (cursor: number) =>
  ["Do you trust <img src=x> and the files in this folder?", "1. Trust folder", "2. Don't trust"]
    .map((line, i) => `${`│ ${i === cursor ? "●" : " "} ${line}`.padEnd(159)}│`)
    .join("\n");

test("a dialog is read and answered with keys on a phone", async ({ page, world }) => {
  const presses: unknown[] = [];
  await showRows(page, () => [
    liveRow("a", { status: "blocked", reason: "dialog", can: ["screen"] }),
  ]);
  await page.route("**/api/agents/a/screen", (route) => {
    const text = "Earlier\n".repeat(60) + dialog(presses.length === 0 ? 1 : 2);
    return route.fulfill({ json: { screen_id: `s${presses.length}`, text } });
  });
  await page.route("**/api/agents/a/keys", (route) => {
    presses.push(route.request().postDataJSON());
    const stale = { status: 409, json: { code: "stale_screen", error: "the screen has changed" } };
    return route.fulfill(presses.length === 1 ? { json: {} } : stale);
  });
  await world.open("/sessions/a/screen");

  const text = section(page, "Screen").locator("pre");
  await expect(text).toContainText("Do you trust <img src=x>");
  expect(await text.evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
  await expect(button(page, "Enter")).toBeInViewport({ ratio: 1 });
  await expectAccessible(page);
  await page.setViewportSize({ width: 375, height: 640 });
  await expect(page.locator("body")).toHaveCSS("height", "640px");
  await expect
    .poll(() => text.evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight))
    .toBeLessThan(2);

  await button(page, "Down").click();
  await expect(text).toContainText("● 2. Don't trust");
  await button(page, "Enter").click();
  await expect(page.getByRole("alert")).toContainText("the screen has changed");
  expect(presses).toEqual([
    { screen_id: "s0", keys: ["down"] },
    { screen_id: "s1", keys: ["enter"] },
  ]);
});
