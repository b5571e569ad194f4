import { expect, type Page } from "@playwright/test";
import { minutesAgo, section, test, titlesIn, type World } from "./support/world";

const LIST = /\/api\/agents\?/;
const rows = (page: Page) => page.getByRole("main").getByRole("listitem");
const titles = (page: Page) => rows(page).getByRole("link");
const more = (page: Page) => page.getByRole("button", { name: "Load older sessions" });

/** Writes sessions an hour apart, and returns their titles, newest first. */
function writeMany(world: World, count: number): string[] {
  return Array.from({ length: count }, (_, i) => {
    world.claude(`Task ${i}`, { at: minutesAgo(60 * (i + 1)) }).reply("Done.");
    return `Task ${i}`;
  });
}

async function scrollToEnd(page: Page, expectedRows: number): Promise<void> {
  await rows(page).last().scrollIntoViewIfNeeded();
  await expect(rows(page)).toHaveCount(expectedRows);
}

test("groups follow the viewer's calendar", async ({ page, world }) => {
  const groups = [
    ["Today", "2026-11-18T00:30+02:00", "00:30"],
    ["Yesterday", "2026-11-17T23:50+02:00", "23:50"],
    ["This week", "2026-11-16T00:00+02:00", "Mon 16 Nov 00:00"],
    ["Last week", "2026-11-15T23:59+02:00", "Sun 15 Nov 23:59"],
    ["This month", "2026-11-01T00:01+02:00", "Sun 1 Nov 00:01"],
    ["Last month", "2026-10-31T23:59+02:00", "Sat 31 Oct 23:59"],
    ["September", "2026-09-30T12:00+03:00", /Wed 30 Sept? 12:00/],
    ["December 2025", "2025-12-31T23:30+02:00", "Wed 31 Dec 23:30"],
  ] as const;
  for (const [name, at] of groups) world.claude(`In ${name}`, { at: Date.parse(at) });
  await page.clock.setFixedTime("2026-11-18T12:00+02:00");
  await world.open("/history");

  await expect(page.getByRole("heading", { level: 2 })).toHaveText(groups.map(([name]) => name));
  for (const [name, , shown] of groups) {
    await expect(titlesIn(page, name)).toHaveText([`In ${name}`]);
    await expect(section(page, name).locator("time")).toHaveText(shown);
  }
});

test("older sessions come by scroll and by button", async ({ page, world }) => {
  const all = writeMany(world, 120);
  await world.open("/history");
  await expect(rows(page)).toHaveCount(50);
  await expect(page.locator(".count").last()).toHaveText(/^\d+\+$/);

  await scrollToEnd(page, 100);
  // A real click would first scroll to the button, which loads the page by itself.
  await more(page).dispatchEvent("click");
  await expect(titles(page)).toHaveText(all);
  await expect(more(page)).toHaveCount(0);
  await expect(page.locator(".count").last()).toHaveText(/^\d+$/);
});

test("Back from a session finds the same rows in view", async ({ page, world }) => {
  writeMany(world, 80);
  await world.open("/history");
  await expect(rows(page)).toHaveCount(50);
  await scrollToEnd(page, 80);
  const link = page.getByRole("link", { name: "Task 70" });
  await link.click();
  await expect(page.getByRole("heading", { name: "Task 70" })).toBeVisible();
  await page.goBack();
  await expect(link).toBeInViewport();

  const place = await link.boundingBox();
  await link.click();
  await page.reload();
  await expect(page.getByRole("heading", { name: "Task 70" })).toBeVisible();
  await page.goBack();
  await expect(link).toBeFocused();
  await expect.poll(() => link.boundingBox()).toEqual(place);
  await page.reload();
  await expect(link).toBeInViewport();
});

test("live updates keep the loaded pages", async ({ page, world }) => {
  const all = writeMany(world, 120);
  const idle = world.claude("Long idle", { at: minutesAgo(60 * 70.5) }).status("idle");
  await world.open("/history");
  await expect(titlesIn(page, "Running")).toHaveText(["Long idle"]);
  await scrollToEnd(page, 101);

  world.claude("Just now").reply("Done.");
  await expect(titles(page)).toHaveText(["Long idle", "Just now", ...all.slice(0, 100)]);

  idle.exit();
  const loaded = ["Just now", ...all.slice(0, 70), "Long idle", ...all.slice(70, 100)];
  await expect(titles(page)).toHaveText(loaded);
  await more(page).dispatchEvent("click");
  await expect(titles(page)).toHaveText([...loaded, ...all.slice(100)]);
});

test("repeated turns on a loaded row cause no list request", async ({ page, world }) => {
  const first = world
    .claude("First", { at: minutesAgo(9) })
    .reply("Done.")
    .status("idle");
  const second = world
    .claude("Second", { at: minutesAgo(5) })
    .reply("Done.")
    .status("idle");
  first.at = second.at = undefined;
  await page.clock.install();
  await world.open("/history");
  await expect(titlesIn(page, "Running")).toHaveText(["Second", "First"]);

  const requests: string[] = [];
  page.on("request", (request) => LIST.test(request.url()) && requests.push(request.url()));
  for (const session of [first, second, first]) {
    const row = rows(page).filter({ has: page.locator(`a[href$="${session.id}"]`) });
    session.prompt("Go on").status("busy");
    await expect(row.getByRole("img", { name: "Working" })).toBeVisible();
    session.call("Read", { file_path: "a.ts" }, { content: "ok" }).reply("Done.").status("idle");
    await expect(row.getByRole("img", { name: "Finished" })).toBeVisible();
    await expect(titles(page).first()).toHaveAttribute("href", `/sessions/${session.id}`);
    // Passes every cooldown, so that a reload cannot merely be pending.
    await page.clock.runFor(6000);
  }
  await expect(rows(page).first()).toContainText("2 calls");
  expect(requests).toEqual([]);
});

test("filters narrow the list, live in the address and leave the totals", async ({
  page,
  world,
}) => {
  world
    .claude("Raise VAT to 21%")
    .call("Bash", { command: "x" }, { content: "no", is_error: true });
  world.claude("Write the guide", { at: minutesAgo(5), directory: "/src/manual" });
  world.codex("Move the invoices");
  await world.open("/history");
  const claude = page.getByRole("button", { name: /^Claude Code/ });
  const field = page.getByRole("searchbox", { name: "Filter sessions" });
  await expect(rows(page)).toHaveCount(3);

  await page.getByRole("button", { name: /^Codex/ }).click();
  await expect(titles(page)).toHaveText(["Move the invoices"]);
  await expect(claude).toContainText(/2 sessions.*1 call · 1 error · 120 tokens/);

  await claude.click();
  await field.fill("%");
  await expect(titles(page)).toHaveText(["Raise VAT to 21%"]);
  await expect(page).toHaveURL(/\/history\?client=claude&q=%25$/);
  const search = page.getByRole("link", { name: "Search the conversations for “%”" });
  await expect(search).toHaveAttribute("href", "/search?q=%25");
  await page.reload();
  await expect(field).toHaveValue("%");
  await expect(titles(page)).toHaveText(["Raise VAT to 21%"]);

  await field.fill("Claude Code");
  await expect(titles(page)).toHaveText(["Raise VAT to 21%", "Write the guide"]);
  await field.fill("MANUAL");
  await expect(titles(page)).toHaveText(["Write the guide"]);
  await expect(page.locator(".page-head p")).toHaveText("1 session of 2");
  await field.fill("invoices");
  await expect(page.getByText("No session matches")).toBeVisible();
  await page.getByRole("button", { name: "Show all agents" }).click();
  await expect(titles(page)).toHaveText(["Move the invoices"]);
});

test("a failed request keeps the list and offers a retry", async ({ page, world }) => {
  writeMany(world, 60);
  let failing = true;
  await page.route(LIST, (route) =>
    failing
      ? route.fulfill({ status: 500, json: { error: "The disk is full.", code: "internal" } })
      : route.continue(),
  );
  const retry = async () => {
    failing = false;
    await page.getByRole("button", { name: "Retry" }).dispatchEvent("click");
    await expect(page.getByRole("alert")).toHaveCount(0);
  };

  await world.open("/history");
  await expect(page.getByRole("alert")).toContainText("The disk is full.");
  await retry();
  await expect(rows(page)).toHaveCount(50);

  failing = true;
  world.claude("Just now");
  await expect(page.getByRole("alert")).toContainText("Could not load the history");
  await expect(rows(page)).toHaveCount(50);
  await retry();
  await expect(rows(page)).toHaveCount(51);

  failing = true;
  await rows(page).last().scrollIntoViewIfNeeded();
  await expect(page.getByRole("alert")).toContainText("Could not load older sessions");
  await retry();
  await expect(rows(page)).toHaveCount(61);
});

test("the worktrees of a repository are one project", async ({ page, world }) => {
  world.claude("In the main one", { at: minutesAgo(1) });
  world.claude("In a worktree", {
    at: minutesAgo(2),
    directory: "/src/shop/.claude/worktrees/vat",
  });
  world.claude("Elsewhere", { at: minutesAgo(3), directory: "/src/shopping" });
  await world.open("/history");

  const filter = page.getByRole("combobox", { name: "Project" });
  await expect(filter.getByRole("option")).toHaveText(["All projects", "shop", "shopping"]);
  await filter.selectOption("shop");
  await expect(titles(page)).toHaveText(["In the main one", "In a worktree"]);
  await expect(rows(page).locator(".place")).toHaveText([/^shop\b/, /^shop\b/]);
});
