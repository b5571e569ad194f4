import { expect, type Page } from "@playwright/test";
import { button } from "./support/hosting";
import { section, test, titlesIn } from "./support/world";

/** Comes back to the dashboard after what, by the viewer's clock, was an hour. */
async function comeBack(page: Page): Promise<void> {
  const url = page.url();
  await page.goto("about:blank");
  await page.clock.install({ time: Date.now() + 3_600_000 });
  const digest = page.waitForResponse("**/api/digest?*");
  await page.goto(url);
  await (await digest).finished();
}

test("it tells who waits, finished and vanished since the viewer left", async ({ page, world }) => {
  const [waits, ends, dies] = ["Waits", "Ends", "Dies"].map((name) =>
    world.claude(name).status("busy"),
  );
  await world.open();
  await expect(titlesIn(page, "Working")).toHaveCount(3);
  waits?.status("waiting", "input needed");
  ends?.reply("All **tests** pass.").status("idle");
  dies?.exit();
  await expect(titlesIn(page, "Working")).toHaveCount(0);
  const since = section(page, "Since you left");
  await expect(since).toHaveCount(0);

  await comeBack(page);
  await expect(since).toContainText(/: 1 needs you, 1 finished, 1 vanished. Agents waited \d+/);
  await button(page, "Show who").click();
  await expect(since.getByRole("listitem")).toHaveText([
    /Dies shop.*Vanished in mid-turn/,
    /Ends shop.*All tests pass\./,
  ]);
  waits?.status("busy");
  await expect(since).toContainText(": 1 finished, 1 vanished.");

  // What happens once the viewer is back is no part of it, and a reload keeps it.
  const told = await since.locator("header p").innerText();
  waits?.reply("Done.").status("idle");
  await expect(section(page, "Finished")).toContainText("Waits");
  await page.reload();
  await expect(since.locator("header p")).toHaveText(told);

  await button(page, "Got it").click();
  await expect(since).toHaveCount(0);
  await page.reload();
  await expect(section(page, "Finished")).toContainText("Ends");
  expect(await page.evaluate(() => localStorage.getItem("whowaits.absence"))).toBeNull();
  await expect(since).toHaveCount(0);
});

test("with nothing to tell, it is absent", async ({ page, world }) => {
  await world.open();
  await comeBack(page);
  await expect(page.getByText("No agent is running")).toBeVisible();
  await expect(section(page, "Since you left")).toHaveCount(0);
});
