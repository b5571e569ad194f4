import { expect } from "@playwright/test";
import { liveRow } from "../src/api/fixtures";
import { press } from "./support/decide";
import { pane, rowOf, showRows } from "./support/rows";
import { minutesAgo, section, test, titlesIn } from "./support/world";

test("the longest wait comes first, with its ask, and ticks", async ({ page, world }) => {
  world.claude("Short wait", { at: minutesAgo(3) }).status("waiting", "dialog open");
  const long = world
    .claude("Long wait", { at: minutesAgo(52) })
    .call("Bash", { command: "npm run migrate" })
    .status("waiting", "permission prompt");
  world.claude("Busy").status("busy");
  // The viewer's clock is hours off, which must not show in the durations.
  await page.clock.install({ time: minutesAgo(300) });
  await world.open();

  await expect(titlesIn(page, "Needs you")).toHaveText(["Long wait", "Short wait"]);
  await expect(titlesIn(page, "Working")).toHaveText(["Busy"]);
  await expect(page).toHaveTitle("(2) whowaits");
  const row = section(page, "Needs you").getByRole("listitem").first();
  await expect(row).toContainText("npm run migrate");
  await expect(pane(page)).toContainText("Needs permission in tmux session work");
  await expect(row.locator(".elapsed")).toHaveText("52m");

  long.at = undefined;
  long.status("busy");
  await expect(titlesIn(page, "Needs you")).toHaveText(["Short wait"]);
  await expect(page).toHaveTitle("(1) whowaits");
  await expect(row.locator(".elapsed")).toHaveText("3m");
  const elapsed = rowOf(page, "Long wait").locator(".elapsed");
  await expect(elapsed).toHaveText(/^\d+s$/);
  await expect(elapsed).not.toHaveText(await elapsed.innerText());
});

test("a result stays under Finished until it is seen", async ({ page, world }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  const sessions = ["A", "B", "C", "D"].map((name) => world.claude(name).status("busy"));
  await world.open();
  await expect(titlesIn(page, "Working")).toHaveCount(4);
  for (const session of sessions) session.reply("All tests pass.").status("idle");
  await expect(section(page, "Finished").getByText("All tests pass.")).toHaveCount(4);

  const row = (name: string) => rowOf(page, name);
  sessions[3]?.exit();
  await expect(row("D")).toContainText("exited");

  await press(row("A").getByRole("button", { name: "Mark seen" }));
  await expect(titlesIn(page, "Idle")).toHaveText(["A"]);

  await press(row("B").getByRole("link"));
  await expect(section(page, "Status")).toContainText("Idle");
  await page.goBack();
  await expect(titlesIn(page, "Finished")).toHaveCount(2);

  await press(page.getByRole("button", { name: "Mark all seen" }));
  await expect(titlesIn(page, "Idle")).toHaveCount(3);
  await expect(section(page, "Finished")).toHaveCount(0);
});

test("it shows when a rate limit resets, and a Herdr pane", async ({ page, world }) => {
  const now = Date.now() / 1000;
  const terminal = { kind: "herdr", target: "acme/w1:p2" };
  const sessions = [
    liveRow("a", { client: "gemini", status: "blocked", reason: "question", terminal }),
    liveRow("b", { status: "done", outcome: "rate_limited", reset_at: now + 9000 }),
    liveRow("c", { status: "idle", outcome: "rate_limited", reset_at: now - 60, terminal }),
    liveRow("d", { status: "working", outcome: "rate_limited", reset_at: now + 60, terminal }),
  ];
  await showRows(page, () => sessions);
  await world.open();
  await expect(section(page, "Needs you").getByRole("img", { name: "Gemini CLI" })).toBeVisible();
  await expect(pane(page)).toContainText("in Herdr pane acme/w1:p2");
  await expect(section(page, "Finished")).toContainText(
    /Hit a rate limit. The limit resets at .*, in 2h/,
  );
  await expect(section(page, "Idle")).toContainText("The limit reset at");
  await expect(section(page, "Working").locator(".detail")).toHaveText("Herdr pane acme/w1:p2");
});

test("it says when it has lost the daemon, and catches up", async ({ page, world }) => {
  const session = world.claude("Migrate").status("busy");
  await world.open();
  await expect(titlesIn(page, "Working")).toHaveText(["Migrate"]);

  await world.daemon.stop();
  await expect(page.getByRole("alert")).toContainText("Lost the daemon");
  await expect(page).toHaveTitle("(offline) whowaits");
  await expect(titlesIn(page, "Working")).toHaveText(["Migrate"]);

  session.status("waiting", "permission prompt");
  await world.daemon.start();
  await expect(titlesIn(page, "Needs you")).toHaveText(["Migrate"]);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("the demo is labelled, and no view is wider than a phone", async ({ page, world }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  await world.daemon.start("--demo");
  await page.goto(world.daemon.link);
  await expect(page.getByText("These agents are simulated.")).toBeVisible();

  const fits = async (content: string) => {
    await expect(page.locator(content).first()).toBeVisible();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(
      375,
    );
  };
  await fits(".live-row");
  await page.getByRole("link", { name: "Activity", exact: true }).click();
  await fits(".lane .span");
  await page.getByRole("link", { name: "History", exact: true }).click();
  await fits(".history-row");
  await page.getByRole("main").getByRole("link").first().click();
  await fits(".step");
  await page.getByRole("link", { name: "Settings", exact: true }).click();
  await page.getByRole("link", { name: "Sources", exact: true }).click();
  await fits(".check");
});

test("agents get their labels from the daemon, and show none before", async ({ page, world }) => {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route("**/api/clients", async (route) => {
    await released;
    await route.fulfill({ json: { clients: [{ name: "acme", label: "Acme Coder" }] } });
  });
  const sessions = ["acme", "my-editor"].map((client) => liveRow(client, { client }));
  await showRows(page, () => sessions);
  await world.open();
  const marks = page.locator(".live-row .agent-mark");
  await expect(marks).toHaveCount(2);
  await expect(marks.first()).toHaveAccessibleName("");
  await expect(marks.last()).toHaveAccessibleName("");
  release();
  await expect(marks.first()).toHaveAccessibleName("Acme Coder");
  await expect(marks.last()).toHaveAccessibleName("my-editor");
});
