import { devices, expect, type Page } from "@playwright/test";
import { test as base, section, titlesIn } from "./support/world";

const PUBLIC_URL = "https://desk.test";

const test = base.extend<{ phone: Page }>({
  phone: async ({ browser }, use) => {
    const context = await browser.newContext(devices["Pixel 7"]);
    await use(await context.newPage());
    await context.close();
  },
});

const rows = (page: Page) => section(page, "Devices").getByRole("listitem");

async function showCode(page: Page): Promise<string> {
  await page.getByRole("button", { name: "Show code" }).click();
  return page.getByLabel("Code to type").innerText();
}

async function typeCode(page: Page, code: string): Promise<void> {
  await page.getByLabel("sign-in code").fill(code);
  await page.getByLabel("sign-in code").press("Enter");
}

test("the link pairs a phone as an operator, once", async ({ page, phone, world }) => {
  await world.hurryPolls();
  await world.open("/settings", "--public-url", PUBLIC_URL);
  const answer = page.waitForResponse("**/api/pairings");
  await showCode(page);
  const { qr, link }: { qr: string[]; link: string } = await (await answer).json();
  await expect(page.getByText(`${PUBLIC_URL}/#pair=`)).toHaveText(link);

  const drawn = await page
    .getByRole("img", { name: "QR code" })
    .locator("path")
    .evaluate((path: SVGPathElement) => {
      const modules = [...Array(path.ownerSVGElement?.viewBox.baseVal.width).keys()];
      const dark = (x: number, y: number) => path.isPointInFill({ x: x + 0.5, y: y + 0.5 });
      return modules.map((y) => modules.map((x) => Number(dark(x, y))).join(""));
    });
  expect(drawn).toEqual(qr);

  const local = link.replace(PUBLIC_URL, world.daemon.url);
  await phone.goto(local);
  await phone.getByRole("link", { name: "Settings" }).tap();
  await expect(phone.getByText("This device: Chrome on Android, operator")).toBeVisible();
  await expect(section(phone, "Pair a phone")).toHaveCount(0);
  await expect(page.getByText("Paired Chrome on Android.")).toBeVisible();
  await expect(page.getByLabel("Code to type")).toHaveCount(0);

  await phone.evaluate(() => localStorage.clear());
  await phone.goto(local);
  await expect(phone.getByRole("alert")).toContainText("That code was refused");
});

test("with no public URL, a typed code pairs a read-only device", async ({
  page,
  phone,
  world,
}) => {
  await world.hurryPolls();
  await world.open("/settings");
  await page.getByRole("radio", { name: "Read-only" }).check();
  const code = await showCode(page);
  await expect(section(page, "Pair a phone")).toContainText("--public-url");
  await expect(page.getByRole("img", { name: "QR code" })).toHaveCount(0);

  await phone.goto(`${world.daemon.url}/settings`);
  await typeCode(phone, code.toUpperCase());
  await expect(phone.getByText("This device: Chrome on Android, read-only")).toBeVisible();
  await expect(section(phone, "Notifications")).toContainText("Not set up");
  await expect(phone.getByRole("button", { name: /test|mute|revoke|code/i })).toHaveCount(0);
  await expect(rows(page).filter({ hasText: "Android" })).toContainText("Read-only");
});

test("an admin who opens a lesser link is asked, and the link stays good", async ({
  page,
  phone,
  world,
}) => {
  await world.open("/settings");
  const link = async () =>
    `${world.daemon.url}/settings#pair=${await world.daemon.newCode("operator")}`;
  const first = await link();
  await page.goto(first);
  await expect(page.getByRole("button", { name: "Cancel" })).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(page.getByText(/This device: .*, admin/)).toBeVisible();
  await phone.goto(first);
  await expect(phone.getByText("This device: Chrome on Android, operator")).toBeVisible();

  // A name outlasts pairing again.
  const rename = rows(page).filter({ hasText: "This device" }).getByText("Rename");
  await rename.dblclick();
  await expect(page.getByRole("textbox", { name: "Name" })).toBeFocused();
  await page.keyboard.type("Desk");
  await page.keyboard.press("Enter");
  await expect(page.getByText("This device: Desk, admin")).toBeVisible();
  await expect(rename).toBeFocused();
  await page.goto(await link());
  await page.getByRole("button", { name: "Take the lesser role" }).click();
  await expect(page.getByText("This device: Desk, operator")).toBeVisible();
});

test("an expired code leaves the screen", async ({ page, world }) => {
  await page.clock.install();
  await world.open("/settings");
  await showCode(page);
  await page.clock.setSystemTime(Date.now() + 6 * 60_000);
  await expect(page.getByText("The code has expired")).toBeVisible();
  await expect(page.getByLabel("Code to type")).toHaveCount(0);
});

test("revoking ends a phone's stream and tells it why", async ({ page, phone, world }) => {
  world.claude("Deploy").status("busy");
  await world.hurryPolls();
  await world.open("/settings");
  await phone.goto(`${world.daemon.url}/#pair=${await world.daemon.newCode("operator")}`);
  await expect(titlesIn(phone, "Working")).toHaveText(["Deploy"]);

  await page.getByRole("button", { name: "Revoke Chrome on Android" }).click();
  await page.getByRole("button", { name: "Revoke device" }).click();
  await expect(phone.getByRole("status")).toContainText("It was revoked");
  await expect(phone.getByText("Deploy")).toHaveCount(0);
  await expect(rows(page)).toHaveText([/This device/]);

  await typeCode(phone, await showCode(page));
  await expect(titlesIn(phone, "Working")).toHaveText(["Deploy"]);
});

test("every view and Settings fit the top of a small phone", async ({ page, world }) => {
  world.claude("Deploy").status("waiting", "permission prompt");
  await page.setViewportSize({ width: 375, height: 667 });
  await world.open();
  await expect(titlesIn(page, "Needs you")).toHaveText(["Deploy"]);
  for (const name of ["Insights", "New session", "Settings"]) {
    await expect(page.getByRole("link", { name })).toBeInViewport({ ratio: 1 });
  }
});
