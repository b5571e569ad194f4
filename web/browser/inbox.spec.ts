import { expect, type Page } from "@playwright/test";
import { liveRow } from "../src/api/fixtures";
import { expectAccessible } from "./support/axe";
import { press, pressKey } from "./support/decide";
import { pane, rowOf, showRows } from "./support/rows";
import { minutesAgo, section, test, titlesIn } from "./support/world";

test.use({ viewport: { width: 1440, height: 900 } });

const chosen = (page: Page) => page.locator(".live-row [aria-current]");

const open = (page: Page, name: string) =>
  press(page.locator(".live-row").getByRole("link", { name, exact: true }));

test("at least 12 of twenty agents show whole, beside the one that has waited longest", async ({
  page,
  world,
}) => {
  await world.open("/", "--demo");
  await expect.poll(() => page.locator(".live-row").count()).toBeGreaterThanOrEqual(20);
  await expect(page.locator(".live-row").nth(11)).toBeInViewport({ ratio: 1 });
  await expect(page.locator(".live-row").first()).toBeInViewport({ ratio: 1 });
  await expect(chosen(page)).toHaveText("Fix VAT rounding");
  await expect(pane(page).getByRole("heading", { name: "Fix VAT rounding" })).toBeInViewport();
});

test("results are gone through by key and by click, and keep their places", async ({
  page,
  world,
}) => {
  const sessions = ["A", "B", "C", "D"].map((name) => world.claude(name).status("busy"));
  const status = async (i: number) =>
    (await world.daemon.live()).sessions.find(({ id }) => id === sessions[i]?.id)?.status;
  await world.open();
  await expect(titlesIn(page, "Working")).toHaveCount(4);
  await expect(page.getByText("Whoever waits next shows here.")).toBeVisible();
  for (const [i, session] of sessions.entries()) {
    session.reply(`Result ${i}.`).status("idle");
    await expect(titlesIn(page, "Finished")).toHaveCount(i + 1);
  }
  await expect(pane(page)).toContainText("Result 0.");

  await page.keyboard.press("j");
  await expect(page).toHaveURL(`${world.daemon.url}/?session=${sessions[1]?.id}`);
  await expect(rowOf(page, "B")).toHaveClass(/seen/);
  await expect(titlesIn(page, "Finished")).toHaveText(["A", "B", "C", "D"]);
  expect(await status(0), "the result that was shown unasked").toBe("done");

  await open(page, "D");
  await expect(pane(page)).toContainText("Result 3.");
  await page.goBack();
  await expect(chosen(page)).toHaveText("B");
  await expect(pane(page)).toContainText("Result 1.");

  await pressKey(page, "e");
  await expect(chosen(page)).toHaveText("C");
  await expect(titlesIn(page, "Idle")).toHaveText(["B"]);

  await pressKey(page, "E");
  await expect(titlesIn(page, "Idle")).toHaveCount(4);
  await expect(page.getByText("Whoever waits next shows here.")).toBeVisible();

  await open(page, "A");
  sessions[0]?.exit();
  await expect(titlesIn(page, "Idle")).toHaveCount(3);
  await expect(pane(page)).toContainText("Result 0.");
});

test("a result leads to its reply field, and its address also works on a phone", async ({
  page,
  world,
}) => {
  await showRows(page, () => [
    liveRow("Deploy", { status: "blocked" }),
    liveRow("Guide", { status: "done", can: ["reply"], last_words: "Done. Shall I add a FAQ?" }),
  ]);
  await world.open();
  await expect(rowOf(page, "Guide")).toContainText("Shall I add a FAQ?");
  await rowOf(page, "Guide").hover();
  await press(rowOf(page, "Guide").getByRole("button", { name: "Reply" }));
  await expect(chosen(page)).toHaveText("Guide");
  await expect(pane(page).getByRole("textbox")).toBeFocused();

  await page.setViewportSize({ width: 375, height: 700 });
  await expect(page.locator(".live-row")).toHaveCount(0);
  await expect(page.getByRole("heading", { name: "Guide" })).toBeVisible();
});

test("a snoozed row is folded away and not counted, until it is woken", async ({ page, world }) => {
  world.claude("Deploy", { at: minutesAgo(9) }).status("waiting", "permission prompt");
  world.claude("Migrate", { at: minutesAgo(3) }).status("waiting", "permission prompt");
  await world.open();
  await expect(page).toHaveTitle("(2) whowaits");

  const dialog = page.getByRole("dialog", { name: "Snooze" });
  await pressKey(page, "z");
  await expect(dialog).toContainText("Deploy");
  await expectAccessible(page);
  await page.keyboard.press("2");
  await expect(titlesIn(page, "Needs you")).toHaveText(["Migrate"]);
  await expect(chosen(page)).toHaveText("Migrate");
  await expect(page).toHaveTitle(/^\(1\)/);
  await expect(titlesIn(page, "Snoozed")).toHaveCount(0);
  const { now, sessions } = await world.daemon.live();
  const left = Math.max(...sessions.map((row) => row.snoozed_until ?? 0)) - now;
  expect(Math.round(left / 900), "quarters of an hour").toBe(4);

  await section(page, "Snoozed").getByRole("button", { name: "Show" }).click();
  await open(page, "Deploy");
  await press(rowOf(page, "Deploy").getByRole("button", { name: "Wake" }));
  await expect(titlesIn(page, "Needs you")).toHaveText(["Deploy", "Migrate"]);
  await expect(page).toHaveTitle(/^\(2\)/);
});

test("the list is filtered and grouped by project, on the next visit too", async ({
  page,
  world,
}) => {
  await showRows(page, () => [
    liveRow("Cart", { status: "working" }),
    liveRow("Tax", { status: "blocked", since: 2 }),
    liveRow("Guide", { status: "blocked", since: 1, project: "/src/docs" }),
  ]);
  await world.open();
  await page.getByRole("button", { name: "List options" }).click();
  await page.getByRole("menuitemcheckbox", { name: "Group by project" }).click();
  await expect(page.locator(".inbox-list h2")).toHaveText(["docs", "shop"]);
  await page.getByRole("combobox", { name: "Project" }).selectOption("shop");
  await open(page, "Cart");
  await expect(page).toHaveURL(/\?project=%2Fsrc%2Fshop&group=project&session=Cart$/);

  await page.goto(world.daemon.url);
  await expect(page.locator(".live-row .row-link")).toHaveText(["Tax", "Cart"]);
  await expect(chosen(page)).toHaveText("Tax");
  await expect(page.getByText("1 filtered out, 1 waiting")).toBeVisible();
  await page.getByRole("button", { name: "Show all" }).click();
  await expect(titlesIn(page, "docs")).toHaveText(["Guide"]);
});

test("a row that has just moved takes no click", async ({ page, world }) => {
  const rows = [liveRow("Old", { status: "working", since: 2 })];
  await showRows(page, () => rows);
  await world.open();
  await expect(titlesIn(page, "Working")).toHaveText(["Old"]);
  // The click is made by the page, in the very moment in which the new row takes the old one's place.
  await page.evaluate(() => {
    new MutationObserver((_, observer) => {
      const link = document.querySelector("a[href$='=New']");
      if (!link) return;
      observer.disconnect();
      link.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, detail: 1 }));
    }).observe(document.body, { subtree: true, childList: true });
  });
  rows.push(liveRow("New", { status: "working", since: 1 }));
  await expect(page.getByRole("alert")).toContainText("That row had only just appeared or moved.");
  await expect(chosen(page)).toHaveCount(0);
  await open(page, "New");
  await expect(chosen(page)).toHaveText("New");
});

test("a first visit says what to do next", async ({ page, world }) => {
  await world.open();
  const steps = page.getByRole("main").getByRole("listitem");
  await expect(steps).toContainText(["Install an agent.", "Run whowaits setup", "Start an agent"]);

  const session = world.claude("Deploy");
  await page.reload();
  await expect(steps).toContainText(["It lets Claude Code tell", "Start Claude Code in"]);

  session.status("busy");
  const advice = page.getByRole("complementary", { name: "Setup" });
  await expect(advice).toContainText("Hooks are not set up for Claude Code. Run whowaits setup");
  await advice.getByRole("button", { name: "Not now" }).click();
  await expect(advice).toHaveCount(0);
});
