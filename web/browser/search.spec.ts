import { expect, type Page } from "@playwright/test";
import { minutesAgo, section, test, titlesIn } from "./support/world";

const box = (page: Page) => page.getByRole("searchbox", { name: "Search all sessions" });
const results = (page: Page) => section(page, "Results");
const titles = (page: Page) => titlesIn(page, "Results");

test("the keys lead from any page to a message, and Back to the same place", async ({
  page,
  world,
}) => {
  const sessions = Array.from({ length: 25 }, (_, i) =>
    world
      .claude(`Task ${i}`, { at: minutesAgo(10 + i) })
      .call("Bash", { command: "make" }, { content: `src/cart.ts: parse_config failed ${i}` })
      .reply("I mended parse_config."),
  );
  await world.open("/history");
  await page.getByRole("searchbox", { name: "Filter sessions" }).pressSequentially("a/b");
  await expect(page).toHaveURL(/history\?q=a%2Fb/);
  await page.getByRole("heading", { name: "History" }).click();

  // The page changes in mid-word.
  await page.keyboard.type("/src/ca");
  await expect(page).toHaveURL(/search\?q=src/);
  await page.keyboard.type("rt.ts");
  await expect(box(page)).toHaveValue("src/cart.ts");
  await page.keyboard.press("Escape");
  await expect(page).toHaveURL(/history\?q=a%2Fb/);
  await expect(box(page)).toHaveValue("");

  await page.keyboard.type("/src/cart.ts");
  await page.keyboard.press("Enter");
  await expect(titles(page).first()).toBeFocused();
  await expect(results(page).getByRole("listitem").first()).toContainText(
    /Task 0.*Bash output.*src\/cart.ts: parse_config failed 0.*Claude Code.*shop/,
  );
  for (let i = 0; i < 19; i++) await page.keyboard.press("ArrowDown");
  await expect(titles(page)).toHaveCount(25);
  await page.keyboard.press("ArrowDown");
  const top = await page.evaluate(() => scrollY);
  expect(top).toBeGreaterThan(0);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(
    new RegExp(`/sessions/${sessions[20]?.id}\\?q=src%2Fcart.ts#m\\d+$`),
  );
  await expect(page.locator(".steps").getByText("parse_config failed 20")).toBeInViewport();

  await page.goBack();
  await expect(titles(page).nth(20)).toBeFocused();
  await expect(box(page)).toHaveValue("src/cart.ts");
  expect(await page.evaluate(() => scrollY)).toBe(top);

  await page.keyboard.press("ArrowRight");
  await expect(page.getByText("Nothing else in this session matches.")).toBeVisible();
  await titles(page).nth(20).press("Enter");
  await page.reload();
  await expect(page.getByRole("heading", { name: "Task 20" })).toBeVisible();
  await page.goBack();
  await expect(titles(page).nth(20)).toBeFocused();
  await expect(titles(page).nth(20)).toBeInViewport();
  await expect(page.getByText("Nothing else in this session matches.")).toBeVisible();

  await page.keyboard.type("/PARSE_config");
  await page.keyboard.press("ArrowDown");
  await expect(titles(page).first()).toBeFocused();
  await page.keyboard.press("ArrowRight");
  await expect(page.locator(".other-hits").getByRole("link")).toHaveCount(1);
  await page.keyboard.press("ArrowDown");
  await expect(page.locator(".other-hits").getByRole("link")).toBeFocused();
  await page.keyboard.type(" mended");
  await expect(box(page)).toHaveValue("PARSE_config mended");
});

test("filters live in the address, with days in the viewer's zone", async ({ page, world }) => {
  // In Bucharest this is already 2 March.
  world.claude("Late invoice", { at: Date.parse("2025-03-01T22:30:00Z") });
  world
    .claude("Docs", { at: Date.parse("2025-03-01T12:00:00Z"), directory: "/src/docs" })
    .reply("The invoice page is done.");
  world.codex("Send an invoice");
  await world.open("/search?q=invoice");
  await expect(titles(page)).toHaveText(["Send an invoice", "Late invoice", "Docs"]);

  await page.getByLabel("Agent").selectOption("Claude Code");
  await expect(titles(page)).toHaveText(["Late invoice", "Docs"]);
  await page.getByLabel("From", { exact: true }).fill("2025-03-02");
  await page.getByLabel("To", { exact: true }).fill("2025-03-02");
  await expect(titles(page)).toHaveText(["Late invoice"]);
  await page.reload();
  await expect(page.getByLabel("Agent")).toHaveValue("claude");
  await expect(titles(page)).toHaveText(["Late invoice"]);

  await page.getByRole("button", { name: "Clear filters" }).click();
  await page.getByLabel("Project").selectOption("docs");
  await page.getByLabel("Branch").selectOption("main");
  await expect(titles(page)).toHaveText(["Docs"]);
  await page.getByLabel("Text", { exact: true }).selectOption("Prompts");
  await page.getByRole("button", { name: "Search without the filters" }).click();
  await expect(titles(page)).toHaveCount(3);

  // Enter on the same words searches again.
  world.claude("A new invoice");
  await expect.poll(async () => (await world.daemon.sessions()).total).toBe(4);
  await box(page).press("Enter");
  await expect(titles(page)).toHaveText([
    "A new invoice",
    "Send an invoice",
    "Late invoice",
    "Docs",
  ]);
});

test("on a small phone, CJK is found once composed, and HTML stays text", async ({
  page,
  world,
}) => {
  await page.setViewportSize({ width: 320, height: 640 });
  const html = `<img src=x onerror=alert(1)><b>${"long".repeat(12)}</b>`;
  world
    .claude("Migrate")
    .reply(`请先备份数据再迁移 ${html}`)
    .status("waiting", "permission prompt");
  await world.open();
  await expect(page.locator(".badge")).toBeVisible();
  const views = page.getByRole("navigation", { name: "Views" });
  expect(await views.evaluate((nav) => nav.scrollWidth - nav.clientWidth)).toBe(0);

  await page.clock.install();
  await box(page).click();
  await expect(page.getByText("All words must be in one message.")).toBeVisible();
  const cdp = await page.context().newCDPSession(page);
  await cdp.send("Input.imeSetComposition", { text: "beifen", selectionStart: 6, selectionEnd: 6 });
  await page.clock.runFor(1000);
  expect(page.url()).toMatch(/\/search$/);
  await cdp.send("Input.insertText", { text: "备份" });
  await expect(results(page).locator("mark")).toHaveText("备份");
  await expect(results(page)).toContainText("<img src=x onerror=alert(1)>");
  await expect(results(page).locator("img, b")).toHaveCount(0);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(320);
});

test("it says that the index is not complete, and that a search failed", async ({
  page,
  world,
}) => {
  await page.route("**/api/events", async (route) => {
    const view = { ...(await world.daemon.live()), index: { done: 1, total: 2, complete: false } };
    const body = `event: snapshot\ndata: ${JSON.stringify(view)}\n\n`;
    await route.fulfill({ contentType: "text/event-stream", body });
  });
  await world.open("/search?q=invoice");
  await expect(results(page)).toContainText(/still being read.*Nothing so far/);
  world.claude("Late invoice");
  await expect.poll(async () => (await world.daemon.sessions()).total).toBe(1);
  await page.unrouteAll({ behavior: "wait" });
  await expect(titles(page)).toHaveText(["Late invoice"]);
  await expect(results(page).getByRole("status")).toHaveText("1 session.");

  await page.route("**/api/search?*", (route) => route.abort());
  await box(page).fill("late");
  await expect(results(page).getByRole("alert")).toContainText("Could not search.");
  await expect(titles(page)).toHaveCount(0);
  await page.unrouteAll();
  await results(page).getByRole("button", { name: "Retry" }).click();
  await expect(titles(page)).toHaveText(["Late invoice"]);
});
