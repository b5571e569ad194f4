import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { liveRow } from "../src/api/fixtures";
import { expectAccessible } from "./support/axe";
import { decide } from "./support/decide";
import { begin, button, promptField, said } from "./support/hosting";
import { details, tab, task } from "./support/pane";
import { showRows } from "./support/rows";
import { section, test } from "./support/world";

const title = (page: Page, name: string) => page.getByRole("heading", { level: 1, name });
const view = (page: Page) => page.locator(".pane-view");
const WHOLE = { ratio: 1 };

test("beside the list, the views scroll under the title and come back at once", async ({
  page,
  world,
}) => {
  await page.setViewportSize({ width: 1440, height: 900 });
  const other = world.claude("Other").reply("Elsewhere.").status("busy");
  const session = world.claude("Count");
  const content = "line\n".repeat(200);
  session.call("Write", { file_path: "/src/shop/a.txt", content }, { content: "Written" });
  for (let n = 1; n <= 80; n++) session.reply(`Number ${n}.`);
  session.call("Bash", { command: "make deploy" }).status("waiting", "permission prompt");
  await world.open(`/?session=${session.id}`);
  const ask = page.locator(".dock").getByText("make deploy");
  await expect(page.getByText("Number 80.")).toBeInViewport();
  await expect(tab(page, "Changes")).toHaveText(/^Changes 1 \(\+200 ?\)$/);

  await page.getByText("Number 1.").scrollIntoViewIfNeeded();
  await expect(title(page, "Count")).toBeInViewport(WHOLE);
  await expect(ask).toBeInViewport(WHOLE);
  await button(page, "↓ Newest").click();
  await expect(page.getByText("Number 80.")).toBeInViewport();

  await page.keyboard.press("v");
  await expect(page).toHaveURL(/\/\?session=.*view=changes/);
  await page.locator(".line").last().scrollIntoViewIfNeeded();
  await expect(ask).toBeInViewport(WHOLE);
  expect(await page.evaluate(() => scrollY)).toBe(0);
  await page.keyboard.press("c");
  const attach = await task(page, "Attach in tmux");
  await expect(attach.locator("pre")).toHaveText("tmux attach -t %3");
  await page.keyboard.press("Escape");

  const choose = (id: string) => page.locator(`a.row-link[href*="${id}"]`).click();
  await choose(other.id);
  await expect(said(page)).toHaveText(["Other", "Elsewhere."]);
  await page.route(`**/api/agents/${session.id}/**`, () => {});
  await choose(session.id);
  await expect(page.getByText("Number 80.")).toBeInViewport();
});

test("a page stops showing a session that is deleted or hidden", async ({ page, world }) => {
  const deleted = world.claude("Delete me").reply("Secret.");
  const hidden = world.claude("Hide me", { directory: "/src/private" }).reply("Secret.");
  const expectGone = async () => {
    await expect(page.getByText("This session is no longer here")).toBeVisible();
    await expect(page.locator("main")).not.toContainText(/Secret|Delete me|Hide me/);
    await expect(page).toHaveTitle("Session · whowaits");
  };
  await world.open(`/sessions/${deleted.id}/changes`);
  await expect(page).toHaveTitle("Changes of Delete me · whowaits");
  const bearer = await page.evaluate(() => localStorage.getItem("whowaits.bearer"));
  await page.request.delete(`${world.daemon.url}/api/agents/${deleted.id}`, {
    headers: { Authorization: `Bearer ${bearer}` },
  });
  await expectGone();

  await page.goto(`${world.daemon.url}/sessions/${hidden.id}`);
  await expect(page.getByText("Secret.")).toBeVisible();
  await world.daemon.stop();
  mkdirSync(join(world.home, ".config/whowaits"), { recursive: true });
  writeFileSync(join(world.home, ".config/whowaits/config.toml"), 'exclude = ["/src/private"]\n');
  await world.daemon.start();
  await expectGone();
});

test("a search that matches only the title says so", async ({ page, world }) => {
  const session = world.claude("Look").reply("Seen.");
  session.line(JSON.stringify({ type: "custom-title", customTitle: "The wombat" }));
  await world.open(`/sessions/${session.id}?q=wombat`);
  await expect(page.locator(".toolbar").getByRole("status")).toHaveText("Only in the title");
  const field = page.getByRole("searchbox", { name: "Search this session" });
  await field.fill("zebra");
  await field.press("Enter");
  await expect(page.locator(".toolbar").getByRole("status")).toHaveText("No hits");
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 375, height: 700 }, hasTouch: true, isMobile: true });

  test("a tall ask leaves room to read, and the composer stays above the keyboard", async ({
    page,
    world,
  }) => {
    const session = world.claude("Count");
    for (let n = 1; n <= 30; n++) session.reply(`Number ${n}.`);
    const options = Array.from({ length: 12 }, (_, n) => ({ label: `Way ${n}` }));
    const ask = { id: "q", kind: "question", summary: "Which?", answerable: true } as const;
    const questions = [{ text: "Which?", multiple: false, options }];
    await showRows(page, () => [
      liveRow(session.id, {
        status: "blocked",
        reason: "question",
        can: ["answer", "reply"],
        ask: { ...ask, options: [], questions },
      }),
    ]);
    await world.open(`/sessions/${session.id}`);
    await expect(button(page, "Way 0")).toBeInViewport(WHOLE);
    await expect(button(page, "Way 11")).not.toBeInViewport();
    await expect(page.getByText("Number 30.")).toBeInViewport(WHOLE);
    await expect(title(page, "Count")).toBeInViewport(WHOLE);
    await expect(page.locator(".session-heading")).toContainText("Asks a question");
    await expect(promptField(page)).toBeInViewport(WHOLE);
    expect((await view(page).boundingBox())?.height).toBeGreaterThan(120);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
    await expectAccessible(page);

    // iOS keeps the window's size, and tells of its keyboard only in this way.
    await promptField(page).tap();
    await page.evaluate(() => {
      const area = visualViewport as VisualViewport;
      Object.defineProperties(area, { height: { value: 360 }, offsetTop: { value: 100 } });
      area.dispatchEvent(new Event("resize"));
    });
    for (const part of [title(page, "Count"), promptField(page)]) {
      const { y = 0, height = 0 } = (await part.boundingBox()) ?? {};
      expect(y).toBeGreaterThanOrEqual(100);
      expect(y + height).toBeLessThanOrEqual(460);
    }
    await expect(page.getByText("Number 30.")).toBeInViewport();

    await page.getByRole("link", { name: "Back to the list" }).tap();
    await expect(page.getByRole("navigation", { name: "Views" })).toBeVisible();
    await expect(page).toHaveURL(`${world.daemon.url}/`);
  });

  test("a notification leads an open tab to its ask, or says what became of it", async ({
    page,
    world,
  }) => {
    await begin(page, world, "[permission] [permission]");
    await expect(button(page, "Allow")).toBeVisible();
    const [row] = (await world.daemon.live()).sessions;
    const tapNotification = (fragment: string) =>
      page.evaluate((open) => {
        navigator.serviceWorker.dispatchEvent(new MessageEvent("message", { data: { open } }));
      }, `/sessions/${row?.id}${fragment}`);
    const first = `#ask=${row?.ask?.id}`;
    const fate = page.locator(".ask-fate");

    await button(page, "Details").tap();
    await tapNotification(first);
    await expect(page.getByRole("complementary", { name: "Details" })).toHaveCount(0);
    await expect(button(page, "Allow")).toBeInViewport(WHOLE);
    await expect(await details(page)).toContainText("Folder");
    await button(page, "Details").tap();
    await decide(button(page, "Allow"), "tap");
    await expect(page.getByText("Given allow.")).toBeVisible();
    await expect(page).toHaveURL(/^[^#]+$/);

    await expect(page.locator(".session-heading")).toContainText("Needs permission");
    await page.getByRole("link", { name: "History" }).tap();
    await tapNotification(first);
    await expect(fate).toContainText(
      /An answer to that ask was sent from .+\. This is another one\./,
    );

    await tapNotification("#ask");
    await expect(fate).toHaveCount(0);
    const [next] = (await world.daemon.live()).sessions;
    await world.daemon.answer(row?.id ?? "", next?.ask?.id, "deny");
    await expect(section(page, "Status")).not.toContainText("Needs permission");
    await expect(fate).toContainText("That ask is no longer open");
  });
});
