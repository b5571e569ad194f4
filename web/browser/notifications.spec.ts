import { createECDH, randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { devices, expect, type Page } from "@playwright/test";
import { test as base, section, type World } from "./support/world";

/** Stands in for a webhook or a push service, on loopback. */
interface Receiver {
  url: string;
  bodies: string[];
  status: number;
}

const test = base.extend<{ receiver: Receiver }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads dependencies from the pattern.
  receiver: async ({}, use) => {
    const receiver: Receiver = { url: "", bodies: [], status: 200 };
    const server = createServer(async (request, response) => {
      receiver.bodies.push(await text(request));
      response.writeHead(receiver.status).end();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    receiver.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/secret`;
    await use(receiver);
    server.close().closeAllConnections();
  },
});

async function openWithWebhook(world: World, receiver: Receiver): Promise<void> {
  const folder = join(world.home, ".config/whowaits");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "config.toml"), `webhook_url = "${receiver.url}"\n`);
  await world.hurryPolls();
  await world.open("/settings", "--notify-grace", "0s", "--notify-burst", "0s");
}

const row = (page: Page, title: string, words: string | RegExp) =>
  section(page, title).getByRole("listitem").filter({ hasText: words });

const pushRow = (page: Page) => row(page, "Notifications", "Push to this device");

async function sendTest(page: Page, outcome: RegExp): Promise<void> {
  await page.getByRole("button", { name: "Send a test" }).click();
  await expect(page.getByRole("status", { name: "Test results" })).toHaveText(outcome);
}

test("the test button tells each channel's result", async ({ page, world, receiver }) => {
  await openWithWebhook(world, receiver);
  await expect(row(page, "Notifications", /^ntfy/)).toContainText("Not set up");
  await sendTest(page, /^Sent Webhook to 127\.0\.0\.1/);
  expect(receiver.bodies).toEqual([expect.stringContaining("Notifications work")]);

  receiver.status = 404;
  await sendTest(page, /^Failed Webhook to .*404/);
  await expect(row(page, "Notifications", /^Webhook/)).toContainText("Failing");
  await expect(row(page, "Notification log", "Webhook")).toHaveText([/Failed/, /Sent/]);
  await expect(page.getByRole("main")).not.toContainText("secret");
});

test("a muted project sends nothing, and the log says why", async ({ page, world, receiver }) => {
  const deploy = world.claude("Deploy", { directory: "/src/shop" }).status("busy");
  const migrate = world.claude("Migrate", { directory: "/src/billing" }).status("busy");
  await openWithWebhook(world, receiver);
  await page.getByRole("button", { name: "Mute shop", exact: true }).click();
  await expect(row(page, "Mute a project", "shop")).toContainText("Muted");

  deploy.status("waiting", "permission prompt");
  migrate.status("waiting", "permission prompt");
  await expect(row(page, "Notification log", "Deploy")).toContainText(/muted.*Not sent/);
  await expect(row(page, "Notification log", "Migrate")).toContainText(/Webhook.*Sent/);
  expect(receiver.bodies).toEqual([expect.stringContaining("Migrate")]);

  await page.getByRole("button", { name: "Unmute shop" }).click();
  await expect(row(page, "Mute a project", "shop")).not.toContainText("Muted");
  deploy.reply("Shipped.").status("idle");
  await expect.poll(() => receiver.bodies.at(-1)).toContain("Shipped.");

  await row(page, "Notification log", "Migrate").getByRole("link").click();
  await expect(page).toHaveURL(`${world.daemon.url}/sessions/${migrate.id}`);
});

test("the log says when it cannot be read, and goes back page by page", async ({ page, world }) => {
  const sessions = Array.from({ length: 23 }, (_, n) => world.claude(`Task ${n}`).status("busy"));
  await page.route("**/api/notifications/log?*", (route) => route.abort());
  await world.hurryPolls();
  await world.open("/settings", "--notify-grace", "0s", "--notify-burst", "0s");
  await expect(page.getByRole("alert")).toContainText("Could not read the log");
  await page.unrouteAll();
  await expect(section(page, "Notification log")).toContainText("Nothing yet");

  for (const session of sessions) session.status("waiting", "permission prompt");
  const entries = row(page, "Notification log", "no channel is set up");
  await expect(entries).toHaveCount(20);
  await page.getByRole("button", { name: "Show older" }).click();
  await expect(entries).toHaveCount(23);
  await expect(page.getByRole("button", { name: "Show older" })).toHaveCount(0);
});

test("a typed folder is muted with all inside it, if its path is full", async ({ page, world }) => {
  world.claude("Deploy", { directory: "/src/shop" });
  await world.open("/settings");
  const field = page.getByLabel("Another folder");
  await field.fill("src");
  await field.press("Enter");
  await expect(page.getByRole("alert")).toContainText("absolute path");
  await field.fill("/src");
  await field.press("Enter");
  await expect(row(page, "Mute a project", "shop")).toContainText("Muted with src");
});

test("push is turned on and off, and survives a new sign-in", async ({ page, world, receiver }) => {
  const keys = {
    p256dh: createECDH("prime256v1").generateKeys("base64url"),
    auth: randomBytes(16).toString("base64url"),
  };
  await page.context().grantPermissions(["notifications"]);
  // A real subscription would contact the browser maker's push service.
  await page.addInitScript(
    (json) => {
      PushManager.prototype.subscribe = async () => ({ toJSON: () => json }) as never;
    },
    { endpoint: receiver.url, keys },
  );
  await world.open("/settings");
  await pushRow(page).getByRole("button", { name: "Turn on" }).click();
  await expect(pushRow(page).getByRole("status")).toContainText("On");
  await sendTest(page, /^Sent Web Push to Chrome/);
  expect(receiver.bodies).toHaveLength(1);

  const renewed = page.waitForResponse("**/api/notifications/push");
  await page.goto(`${world.daemon.url}/settings#pair=${await world.daemon.newCode()}`);
  expect((await renewed).ok()).toBe(true);
  await pushRow(page).getByRole("button", { name: "Turn off" }).click();
  await expect(pushRow(page).getByRole("status")).toHaveText("Off.");
  await sendTest(page, /no channel is set up/);
});

test("a browser that blocks notifications is told so", async ({ page, world }) => {
  await page.context().grantPermissions([]);
  await world.open("/settings");
  await expect(pushRow(page)).toContainText("blocked for this site");
  await expect(pushRow(page).getByRole("button")).toHaveCount(0);
});

test.describe("on an iPhone", () => {
  test.use({ userAgent: devices["iPhone 13"].userAgent });

  test("push needs the app installed", async ({ page, world }) => {
    await world.open("/settings");
    await expect(pushRow(page)).toContainText("Add to Home Screen");
  });
});

test("over plain HTTP, push needs HTTPS", async ({ playwright, launchOptions, world }) => {
  await world.daemon.start("--allowed-hosts", "desk.test");
  // Browsers trust loopback, but not another name that leads there.
  const rules = ["--no-proxy-server", "--host-resolver-rules=MAP desk.test 127.0.0.1"];
  const args = [...(launchOptions.args ?? []), ...rules];
  const browser = await playwright.chromium.launch({ ...launchOptions, args });
  try {
    const page = await browser.newPage();
    await page.goto(world.daemon.link.replace("127.0.0.1", "desk.test"));
    await page.getByRole("link", { name: "Settings" }).click();
    await expect(pushRow(page)).toContainText("only over HTTPS");
  } finally {
    await browser.close();
  }
});
