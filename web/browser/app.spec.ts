import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import type { Payload } from "../src/worker/payload";
import { test, titlesIn } from "./support/world";

test.use({ permissions: ["notifications"] });

const workerReady = (page: Page) =>
  page.evaluate(async () => void (await navigator.serviceWorker.ready));

const shown = (page: Page) =>
  page.evaluate(async () => {
    const notifications = await (await navigator.serviceWorker.ready).getNotifications();
    return notifications.map(({ title, body }) => `${title}: ${body}`).sort();
  });

/** Returns a function that hands the worker a push, as a push service would. */
async function pusher(page: Page): Promise<(payload: Payload) => Promise<unknown>> {
  await workerReady(page);
  const cdp = await page.context().newCDPSession(page);
  const registered = new Promise<string>((resolve) =>
    cdp.on("ServiceWorker.workerRegistrationUpdated", ({ registrations: [first] }) => {
      if (first) resolve(first.registrationId);
    }),
  );
  await cdp.send("ServiceWorker.enable");
  const target = { origin: new URL(page.url()).origin, registrationId: await registered };
  const [worker] = page.context().serviceWorkers();
  // Chromium can drop a notification if it is asked for the list while it shows that one.
  // So a push is over only when the worker has dealt with it.
  return async (payload) => {
    await worker?.evaluate(`void (self.handled = new Promise((resolve) => {
      PushEvent.prototype.waitUntil = function (work) {
        ExtendableEvent.prototype.waitUntil.call(this, work);
        resolve(work);
      };
    }))`);
    await cdp.send("ServiceWorker.deliverPushMessage", {
      ...target,
      data: JSON.stringify(payload),
    });
    await worker?.evaluate("handled");
  };
}

const ask = (id: string, title: string, body: string): Payload => ({
  kind: "ask",
  title,
  body,
  tag: id,
  path: `/sessions/${id}`,
  url: `/sessions/${id}`,
  sessions: [id],
});

test("Chromium finds the app installable", async ({ playwright, launchOptions, world }) => {
  await world.daemon.start();
  // Nothing can be installed from the usual, private context.
  const profile = join(world.home, "profile");
  const context = await playwright.chromium.launchPersistentContext(profile, launchOptions);
  try {
    const page = await context.newPage();
    await page.goto(world.daemon.url);
    const cdp = await context.newCDPSession(page);
    const manifest = await cdp.send("Page.getAppManifest");
    expect(manifest).toMatchObject({ url: `${world.daemon.url}/manifest.json`, errors: [] });
    expect(await cdp.send("Page.getInstallabilityErrors")).toEqual({ installabilityErrors: [] });
  } finally {
    await context.close();
  }
});

test("a push is shown, replaced and cleared by its tag", async ({ page, world }) => {
  await world.open();
  // No page of the app is open, so the worker alone acts.
  await workerReady(page);
  await page.goto(`${world.daemon.url}/licenses.txt`);
  const push = await pusher(page);

  await push(ask("a", "Deploy", "Bash: make"));
  await push(ask("b", "Migrate", "Which database?"));
  await expect.poll(() => shown(page)).toEqual(["Deploy: Bash: make", "Migrate: Which database?"]);
  await push(ask("a", "Deploy", "Bash: ls"));
  await expect.poll(() => shown(page)).toEqual(["Deploy: Bash: ls", "Migrate: Which database?"]);
  await push({ ...ask("a", "Deploy", "Answered"), kind: "clear" });
  await expect.poll(() => shown(page)).toEqual(["Migrate: Which database?"]);

  await page.goto("about:blank");
  await push({ ...ask("b", "Migrate", "Answered"), kind: "clear" });
  const bodies =
    "registration.getNotifications().then((all) => all.map((n) => [n.body, n.silent]))";
  const [worker] = page.context().serviceWorkers();
  await expect.poll(() => worker?.evaluate(bodies)).toEqual([["Answered", true]]);
});

test("the open app closes a notification whose ask has gone", async ({ page, world }) => {
  const deploy = world.claude("Deploy").status("waiting", "permission prompt");
  const migrate = world.claude("Migrate").status("waiting", "permission prompt");
  await world.open();
  await expect(titlesIn(page, "Needs you")).toHaveCount(2);
  const push = await pusher(page);
  await push(ask(deploy.id, "Deploy", "Bash: make"));
  await push(ask(migrate.id, "Migrate", "Bash: ls"));
  await expect.poll(() => shown(page)).toHaveLength(2);

  deploy.status("busy");
  await expect.poll(() => shown(page)).toEqual(["Migrate: Bash: ls"]);
});

test("a tap takes the open app to the session, and never elsewhere", async ({ page, world }) => {
  const { id } = world.claude("Deploy").status("waiting", "permission prompt");
  await world.open("/history");
  await expect(page).toHaveTitle(/^\(1\)/);
  const push = await pusher(page);
  const tap = async (payload: Payload) => {
    await push(payload);
    await expect.poll(() => shown(page)).toHaveLength(1);
    // No protocol presses a notification, so the worker is sent the event that a press makes.
    await page
      .context()
      .serviceWorkers()[0]
      ?.evaluate(`registration.getNotifications().then(
      ([notification]) => dispatchEvent(new NotificationEvent("notificationclick", { notification })))`);
    await expect.poll(() => shown(page)).toEqual([]);
  };

  await tap(ask(id, "Deploy", "Bash: make"));
  await expect(page).toHaveURL(`${world.daemon.url}/sessions/${id}`);
  await expect(page.getByRole("heading", { name: "Deploy" })).toBeVisible();
  await tap({ ...ask(id, "Deploy", "Bash: make"), path: "//localhost/sessions/x" });
  await expect(page).toHaveURL(`${world.daemon.url}/`);
});

test("without the daemon a load says so, from no cache, and recovers", async ({ page, world }) => {
  await world.open();
  await workerReady(page);
  await page.reload();
  await expect(page.getByText("No agent is running")).toBeVisible();
  expect(await page.evaluate(() => caches.keys())).toEqual([]);

  await world.daemon.stop();
  await page.reload();
  await expect(page.getByRole("heading")).toHaveText("The daemon cannot be reached");
  await world.daemon.start();
  await expect(page.getByText("No agent is running")).toBeVisible();
});
