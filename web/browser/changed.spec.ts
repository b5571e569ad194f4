import { expect } from "@playwright/test";
import { test } from "./support/world";

test("History finds who changed a file, and Now warns of two", async ({ page, world }) => {
  const file_path = "/src/shop/src/cart.ts";
  const edit = { file_path, old_string: "round(vat)", new_string: "floor(vat)" };
  world.claude("Read about cart.ts").call("Read", { file_path }, { content: "round(vat)" });
  for (const title of ["Round the VAT", "Fix the totals"]) {
    world.claude(title).call("Edit", edit, { content: "Updated" }).status("busy");
  }
  await world.open("/");
  await expect(page.getByText("Another session here also edited src/cart.ts")).toHaveCount(2);

  await page.getByRole("link", { name: "History" }).click();
  const rows = page.getByRole("main").getByRole("listitem");
  const field = page.getByRole("searchbox", { name: "Who changed this file" });
  await field.fill("art.ts");
  await expect(page.getByText("No session here edited that file")).toBeVisible();
  await field.fill("cart.ts");
  await expect(rows).toHaveCount(2);
  await expect(page).toHaveURL(/changed=cart\.ts/);

  await rows.filter({ hasText: "Round the VAT" }).getByText("Edited src/cart.ts").click();
  await expect(page).toHaveURL(/#m3$/);
  await expect(page.locator("#m3")).toContainText("cart.ts");
});
