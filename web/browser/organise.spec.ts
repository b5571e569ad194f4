import { expect, type Page } from "@playwright/test";
import { expectAccessible } from "./support/axe";
import { minutesAgo, section, test, titlesIn } from "./support/world";

const titles = (page: Page) => page.getByRole("main").getByRole("listitem").getByRole("link");
const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

async function enter(page: Page, field: string, text: string): Promise<void> {
  await page.getByRole("dialog").getByRole("textbox", { name: field }).fill(text);
  await page.keyboard.press("Enter");
}

test("sessions are renamed, pinned, grouped, archived and deleted", async ({ page, world }) => {
  for (const [i, title] of ["One", "Two", "Three"].entries()) {
    world.claude(title, { at: minutesAgo(i + 1) }).reply("Done.");
  }
  await world.open("/history", "--retention-days", "30", "--exclude", "~/clients/");
  const dialog = page.getByRole("dialog");

  await test.step("rename and pin", async () => {
    await press(page, "Organise Three");
    await enter(page, "Title", "<b>Mine</b>");
    await expect(titles(page)).toHaveText(["One", "Two", "<b>Mine</b>"]);
    await press(page, "Use the agent’s own title");
    await expect(dialog.getByRole("textbox", { name: "Title" })).toHaveValue("Three");
    await press(page, "Pin");
    await expect(titlesIn(page, "Pinned")).toHaveText(["Three"]);
    await page.keyboard.press("Escape");
    await expect(page.getByRole("button", { name: "Organise Three" })).toBeFocused();
    await expect(titles(page)).toHaveText(["Three", "One", "Two"]);
    await press(page, "Pinned");
    await expect(titles(page)).toHaveText(["Three"]);
    await press(page, "Organise Three");
    await press(page, "Unpin");
    await press(page, "Close");
    await expect(page.getByText("Nothing is pinned")).toBeVisible();
    await press(page, "Current");
  });

  await test.step("groups", async () => {
    await press(page, "Organise One");
    let created = 0;
    let answer = () => {};
    const held = new Promise<void>((resolve) => {
      answer = resolve;
    });
    await page.route("**/api/groups", async (route) => {
      if (route.request().method() === "POST") created++;
      await held;
      await route.continue();
    });
    await enter(page, "New group", "Bugs");
    await dialog.getByRole("button", { name: "Create" }).dblclick();
    answer();
    await expect(dialog.getByRole("radio", { name: "Bugs" })).toBeChecked();
    await enter(page, "New group", "bugs");
    await expect(dialog.getByRole("alert")).toContainText(/another group is named "bugs"/);
    expect(created).toBe(2);
    await press(page, "Close");
    await press(page, "Organise Two");
    await dialog.getByRole("radio", { name: "Bugs" }).click();
    await press(page, "Close");
    await page.getByLabel("Filter by group").selectOption({ label: "Bugs · shop" });
    await expect(titles(page)).toHaveText(["One", "Two"]);
    await press(page, "Edit group");
    await expectAccessible(page);
    await enter(page, "Name", "Faults");
    await expect(page.locator(".group-tag")).toHaveText(["Faults", "Faults"]);
    await press(page, "Delete…");
    await press(page, "Delete group");
    await expect(titles(page)).toHaveText(["One", "Two", "Three"]);
    await expect(page.getByLabel("Filter by group")).toHaveCount(0);
  });

  await test.step("archive and delete", async () => {
    await press(page, "Organise One");
    await press(page, "Archive");
    await press(page, "Close");
    await expect(titles(page)).toHaveText(["Two", "Three"]);
    const card = page.getByRole("button", { name: /^Claude Code/ });
    await expect(card).toContainText("2 sessions, 1 archived");
    await expect(page.locator(".page-head p")).toHaveText("2 sessions");
    await press(page, "Archived");
    await expect(page.locator(".page-head p")).toHaveText("1 session archived");
    await expect(page).toHaveURL(/show=archived$/);
    await press(page, "Organise One");
    await press(page, "Unarchive");
    await press(page, "Close");
    await press(page, "Current");
    await expect(titles(page)).toHaveText(["One", "Two", "Three"]);

    await press(page, "Organise Two");
    await press(page, "Delete…");
    await expect(dialog.last()).toContainText("The agent’s own file stays");
    await expectAccessible(page);
    await press(page, "Cancel");
    await expect(titles(page)).toHaveCount(3);
    await press(page, "Delete…");
    await press(page, "Delete for good");
    await expect(dialog).toHaveCount(0);
    await expect(titles(page)).toHaveText(["One", "Three"]);
  });

  await test.step("the settings in force", async () => {
    await page.getByRole("link", { name: "Settings" }).click();
    const keeps = section(page, "What History keeps");
    await expect(keeps).toContainText("30 days");
    await expect(keeps).toContainText(`${world.home}/clients`);
    await expect(keeps).toContainText(`${world.home}/.config/whowaits/config.toml`);
  });
});

test("an edit on a session's page reaches a row far down another screen", async ({
  page,
  world,
}) => {
  const all = Array.from({ length: 60 }, (_, i) =>
    world.claude(`Task ${i}`, { at: minutesAgo(i + 1) }),
  );
  await world.open("/history");
  await expect(titles(page)).toHaveCount(50);
  await titles(page).last().scrollIntoViewIfNeeded();
  await expect(titles(page)).toHaveCount(60);

  const other = await page.context().newPage();
  await other.goto(`${world.daemon.url}/sessions/${all[59]?.id}`);
  await press(other, "Session actions");
  await other.getByRole("menuitem", { name: "Organise…" }).click();
  await enter(other, "Title", "The oldest");
  await press(other, "Close");
  await expect(other.getByRole("heading", { level: 1 })).toHaveText("The oldest");
  await expect(titles(page).last()).toHaveText("The oldest");
});
