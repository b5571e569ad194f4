import { expect } from "@playwright/test";
import type { LiveView } from "../src/api/types";
import { expectAccessible } from "./support/axe";
import { minutesAgo, section, test } from "./support/world";

test("what a setting hides is announced until it is dismissed, and comes back", async ({
  page,
  world,
}) => {
  world.claude("Old", { at: minutesAgo(40 * 24 * 60) });
  world.claude("Private", { directory: "/srv/<b>acme" });
  world.claude("New");
  const restart = async (...flags: string[]) => {
    await world.daemon.stop();
    await world.daemon.start(...flags);
  };
  const notice = section(page, "Hidden sessions");
  const titles = page.locator("main a[href^='/sessions/']");
  await world.open("/history");
  await expect(titles).toHaveCount(3);

  await restart("--retention-days", "18");
  await expect(notice).toContainText("1 session is hidden, to be destroyed from");
  await expect(notice).toContainText("undo retention_days = 18 and restart");
  await expect(titles).toHaveCount(2);
  await expectAccessible(page);
  await notice.getByRole("button", { name: "Dismiss" }).click();
  await page.goto(`${world.daemon.url}/settings`);
  await expect(section(page, "What History keeps")).toContainText("Hidden by retention_days");
  await expect(notice).toHaveCount(0);

  await restart("--retention-days", "18", "--exclude", "/srv/<b>acme");
  await expect(notice).toContainText("2 sessions are hidden");
  await expect(notice).toContainText('exclude = "/srv/<b>acme"');

  await restart();
  await expect(notice).toHaveCount(0);
  await page.getByRole("link", { name: "History", exact: true }).click();
  await expect(titles).toHaveCount(3);
});

test("an open session and its links follow messages that get new ids", async ({ page, world }) => {
  const session = world.claude("Count", { at: minutesAgo(60) });
  const numbers = (first: number, last: number) =>
    Array.from({ length: last - first + 1 }, (_, i) => `Number ${first + i}.`);
  for (const text of numbers(1, 400)) {
    session.at = (session.at ?? 0) + 1000;
    session.prompt(text);
  }
  const restore = session.rewrite((lines) => lines.toSpliced(200, 1));
  await world.open(`/sessions/${session.id}`);
  const shown = async () => (await page.locator(".steps").innerText()).match(/Number \d+\./g) ?? [];
  const step = page.locator(".step", { hasText: "Number 299." });
  await step.getByRole("link").click({ force: true });
  const former = page.url();

  restore();
  await expect(page).not.toHaveURL(former);
  await expect(page.locator(new URL(page.url()).hash)).toContainText("Number 299.");
  await expect(step).toBeInViewport();

  await page.goto("about:blank");
  await page.goto(former);
  await expect(page.locator(".step[aria-current]")).toContainText("Number 299.");
  await expect(step).toBeInViewport();
  await expect(page.getByRole("alert")).toHaveCount(0);
  await page.getByText("Number 200.").scrollIntoViewIfNeeded();
  await expect(page.getByText("Number 150.")).toBeAttached();
  const all = await shown();
  const first = Number(all[0]?.match(/\d+/)?.[0]);
  expect(all).toEqual(numbers(first, first + all.length - 1));
});

test("an open session shows a message in its middle as it is read again", async ({
  page,
  world,
}) => {
  const session = world.claude("One").reply("Two").prompt("Three").reply("Four");
  await world.open(`/sessions/${session.id}`);
  const steps = page.locator(".step");
  await expect(steps).toHaveText([/One/, /Two/, /Three/, /Four/]);
  session.rewrite((lines) => lines.map((line) => line.replace('"Two"', '"Corrected"')));
  await expect(steps).toHaveText([/One/, /Corrected/, /Three/, /Four/]);
});

test("History is usable while sessions are read again", async ({ page, world }) => {
  const session = world.claude("Kept");
  for (let n = 1; n <= 40; n++) session.reply(`Number ${n}.`);
  await world.daemon.start();
  // A real reindex of one session is over too soon to be seen.
  const view = await world.daemon.live();
  const index: LiveView["index"] = { ...view.index, complete: false, reindex_total: 1200 };
  await page.route("**/api/events", (route) =>
    route.fulfill({
      contentType: "text/event-stream",
      body: `event: snapshot\ndata: ${JSON.stringify({ ...view, index })}\n\n`,
    }),
  );
  await page.goto(`${world.daemon.url}/history${new URL(world.daemon.link).hash}`);
  await expect(page.getByRole("banner")).toContainText("0 of 1,200 sessions");
  await page.getByRole("link", { name: "Kept" }).click();
  await page.getByText("Number 40.").scrollIntoViewIfNeeded();
  const bar = await page.getByRole("banner").boundingBox();
  const heading = await page.locator(".session-heading").boundingBox();
  const toolbar = await page.locator(".toolbar").boundingBox();
  const tabs = await page.locator(".session-tabs").boundingBox();
  const belowHeading = (bar?.height ?? Number.NaN) + (heading?.height ?? Number.NaN);
  expect(heading?.y).toBeCloseTo(bar?.height ?? Number.NaN, 0);
  expect(tabs?.y).toBeCloseTo(belowHeading, 0);
  // At this width the toolbar shares the line of the tabs.
  expect(toolbar?.y).toBeCloseTo(belowHeading, 0);
});
