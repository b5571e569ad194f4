import { expect } from "@playwright/test";
import { expectAccessible } from "./support/axe";
import { test } from "./support/world";

test("axe finds no serious fault on any page", async ({ page, world }) => {
  test.slow();
  const { id } = world
    .claude("Fix VAT rounding")
    .call("Bash", { command: "npm test" }, { content: "FAIL rounding", is_error: true })
    .call(
      "Edit",
      { file_path: "src/cart.ts", old_string: "floor(vat)", new_string: "round(vat)" },
      { content: "Updated" },
    )
    .reply(
      "Fixed the [rounding](https://example.com):\n\n```ts\nconst vat = round(1.5); // up\n```",
    );
  const check = async (path: string, content: string) => {
    await page.goto(world.daemon.url + path);
    await expect(page.locator(content).first()).toBeVisible();
    await expectAccessible(page);
  };

  await world.open("/search?q=rounding");
  await page.getByRole("button", { name: "Other matches" }).click();
  await expect(page.locator(".other-hits .hit").first()).toBeVisible();
  await expectAccessible(page);
  await check("/search", ".syntax");
  await check(`/sessions/${id}?q=rounding`, ".step pre");
  await check("/sources", ".check");
  await check("/new", "form textarea");
  await check("/settings", ".setting");

  // The demo has asks, lanes and totals to show.
  await world.daemon.stop();
  await world.open("/", "--demo");
  await expect(page.getByRole("button", { name: "Allow once" })).toBeEnabled();
  await expectAccessible(page);
  await check("/activity", ".lane .span");
  await check("/history", ".history-row");
  await check("/insights", "main section");

  await page.evaluate(() => localStorage.clear());
  await check("/", ".sign-in");
});
