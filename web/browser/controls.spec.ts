import { expect } from "@playwright/test";
import { expectAccessible } from "./support/axe";
import { test } from "./support/world";

test("a double click or a held Enter sends once, however fast the answer", async ({
  page,
  world,
}) => {
  await world.open("/settings");
  let sent = 0;
  page.on("request", (request) => {
    if (request.url().endsWith("/api/pairings")) sent++;
  });
  await page.getByRole("button", { name: "Show code" }).hover();
  await page.mouse.down();
  await page.mouse.up();
  const again = page.getByRole("button", { name: "New code" });
  await expect(again).toBeEnabled();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });

  const code = page.getByLabel("Code to type");
  const first = await code.innerText();
  await again.focus();
  await page.keyboard.down("Enter");
  await expect(code).not.toHaveText(first);
  await expect(again).toBeEnabled();
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await expect(again).toBeEnabled();
  expect(sent).toBe(2);
});

test("a menu and its dialog work by keyboard, and give the focus back", async ({ page, world }) => {
  const session = world.claude("Deploy");
  await world.open(`/sessions/${session.id}`);
  const opener = page.getByRole("button", { name: "Session actions" });
  const items = page.getByRole("menuitem");
  await opener.press("Enter");
  await expect(items.first()).toBeFocused();
  await expect(page.getByRole("menu")).toBeInViewport({ ratio: 1 });
  await expectAccessible(page);
  await page.keyboard.press("ArrowUp");
  await expect(items.last()).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(items).toHaveCount(0);
  await expect(opener).toBeFocused();

  await opener.click();
  await expect(opener).toHaveAttribute("aria-expanded", "true");
  await opener.click();
  await expect(items).toHaveCount(0);

  await opener.click();
  await items.filter({ hasText: "Export" }).press("Enter");
  await expect(page.getByRole("dialog", { name: "Export" })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(opener).toBeFocused();
});
