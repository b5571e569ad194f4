import { expect } from "@playwright/test";
import { details } from "./support/pane";
import { minutesAgo, section, test } from "./support/world";

test("it reads like a chat, with tool calls folded", async ({ page, world }) => {
  const output = `\x1b[31mFAIL\x1b[0m cart.test.ts\n${"x".repeat(30_000)}\nthe end`;
  const session = world
    .claude("Fix the rounding")
    .call("Bash", { command: "npm test" }, { content: output, is_error: true })
    .reply("It is **fixed** &amp; `a < b`:\n\n- [x] one\n- two\n\n| n |\n|---|\n| 7 |");
  await world.open(`/sessions/${session.id}`);
  await expect(page).toHaveTitle("Fix the rounding · whowaits");

  const reply = page.locator(".markdown");
  await expect(reply.locator("p")).toHaveText("It is fixed & a < b:");
  await expect(reply.locator("strong")).toHaveText("fixed");
  await expect(reply.getByRole("listitem")).toHaveText(["☑ one", "two"]);
  await expect(reply.getByRole("cell")).toHaveText("7");

  const call = page.locator("details");
  await expect(call).toHaveText(/^Run.*npm test.*failed$/);
  await call.locator("summary").press("Enter");
  await expect(call.locator("pre").last()).toHaveText(/^FAIL cart.test.ts\nx+$/);
  await call.getByRole("button", { name: /Show more/ }).click();
  await expect(call).toContainText("the end");
});

test("a notice leads to its pull request or to the next session", async ({ page, world }) => {
  const next = world.claude("Go on");
  const session = world.claude("Open it");
  const prUrl = "https://example.com/farm/shop/pull/7";
  for (const record of [
    { type: "pr-link", prNumber: 7, prRepository: "<b>farm/shop</b>", prUrl },
    { type: "continued-in", continuedInSessionId: next.id },
  ]) {
    session.line(JSON.stringify(record));
  }
  await world.open(`/sessions/${session.id}`);
  await expect(page.getByText("Pull request <b>farm/shop</b>#7")).toBeVisible();
  await expect(page.getByRole("link", { name: prUrl })).toHaveAttribute("href", prUrl);
  await page.getByRole("link", { name: "Open that session" }).click();
  await expect(page).toHaveTitle("Go on · whowaits");
});

test("a long session opens at its end, follows, and loads its start", async ({ page, world }) => {
  const session = world.claude("Count");
  for (let n = 1; n <= 250; n++) session.reply(`Number ${n}.`);
  session.status("busy");
  await world.open(`/sessions/${session.id}`);
  const steps = page.locator(".step");
  await expect(steps).toHaveCount(200);
  await expect(page.getByText("Number 250.")).toBeInViewport();

  session.call("Bash", { command: "make deploy" }).status("waiting", "permission prompt");
  await expect(steps).toHaveCount(201);
  await expect(section(page, "Status")).toContainText("Bash: make deploy");
  await expect(section(page, "Status")).toBeInViewport();

  await page.getByText("Number 51.").scrollIntoViewIfNeeded();
  await expect(steps).toHaveCount(252);
  await expect(page.getByText("Number 51.")).toBeInViewport();
  await expect(steps.first()).toContainText("Count");
});

test("a result counts as seen only once its page is visible", async ({ page, world }) => {
  const session = world.claude("Deploy").status("busy");
  await world.open(`/sessions/${session.id}`);
  await expect(section(page, "Status")).toContainText("Working");
  // A headless browser's pages are always visible.
  const setHidden = (value: boolean) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);

  await setHidden(true);
  session.reply("Deployed.").status("idle");
  await expect(section(page, "Status")).toContainText("Finished");
  await expect(page.locator(".markdown")).toHaveText("Deployed.");
  expect((await world.daemon.live()).sessions).toMatchObject([{ status: "done" }]);

  await setHidden(false);
  await expect(section(page, "Status")).toContainText("Idle");
});

test("a fork links to its origin and shows the copied messages on request", async ({
  page,
  world,
}) => {
  const origin = world.claude("Plan the cart", { at: minutesAgo(10) }).reply("Two ways.");
  const fork = origin.fork().prompt("Take the second");
  await world.open(`/sessions/${fork.id}`);
  const steps = page.locator(".step");
  await expect(steps).toHaveText([/Take the second/]);

  await page.getByRole("button", { name: "Show messages from before the fork" }).click();
  await expect(steps).toHaveText([/Plan the cart/, /Two ways/, /Take the second/]);
  await (await details(page)).getByRole("link", { name: "Earlier session" }).click();
  await expect(steps).toHaveText([/Plan the cart/, /Two ways/]);
});

test("an unknown session says so", async ({ page, world }) => {
  await world.open("/sessions/nobody");
  await expect(page.getByText("There is no such session")).toBeVisible();
});
