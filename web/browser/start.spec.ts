import { expect, type Page } from "@playwright/test";
import { begin, button, promptField, said } from "./support/hosting";
import { scripted } from "./support/scripted";
import { section, test, titlesIn } from "./support/world";

const suggestedFolders = (page: Page) => page.locator("datalist").first().locator("option");

test("a session starts in a new folder once it is trusted", async ({ page, world }) => {
  const folder = world.folder("shop");
  await world.open("/", ...scripted("scripted"));
  await page.getByRole("link", { name: "New session" }).click();
  await expect(page.getByRole("radio", { name: "Codex" })).toBeDisabled();
  await expect(page.getByText("npm install -g @opencode/cli")).toBeVisible();

  await page.getByLabel("Folder", { exact: true }).fill("~/shop");
  await promptField(page).fill("Hello");
  await promptField(page).press("Enter");
  await expect(section(page, "Trust this folder?")).toBeFocused();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(said(page)).toHaveText(["Hello", "You said: Hello"]);

  await page.goto(`${world.daemon.url}/new`);
  await expect(section(page, "Workspaces").getByRole("listitem")).toHaveText([
    `${folder}trustedUntrustRemove`,
  ]);
  await expect(promptField(page)).toHaveValue("");
  await button(page, "Remove").click();
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await expect(section(page, "Workspaces")).toContainText("None yet");
});

test("a start that fails says why, and keeps the prompt", async ({ page, world }) => {
  const used = world.folder("used");
  world.claude("Earlier", { directory: used });
  world.claude("Elsewhere", { directory: `${used}-deleted` });
  const failing = (name: string) => scripted(name, "-fail session/new");
  await world.open("/new", ...failing("first"), ...failing("other"));
  const folder = page.getByLabel("Folder", { exact: true });
  await expect(folder).toHaveValue(used);
  await expect(suggestedFolders(page)).toHaveCount(1);
  await promptField(page).fill("A long prompt");
  await button(page, "Start").click();
  await button(page, "Trust and start").click();
  await expect(page.getByRole("alert")).toContainText("told to fail");

  await folder.fill(`${used}/missing`);
  await button(page, "Start").click();
  await expect(page.getByRole("alert")).toContainText("there is no folder");
  await folder.fill("~/used");
  await page.getByRole("radio", { name: "other" }).check();
  await page.getByLabel("Model").fill("large");
  await button(page, "Start").click();
  await expect(page.getByRole("alert")).toContainText("told to fail");
  await page.reload();
  await expect(folder).toHaveValue("~/used");
  await expect(page.getByRole("radio", { name: "other" })).toBeChecked();
  await expect(page.getByLabel("Model")).toHaveValue("large");
  await expect(promptField(page)).toHaveValue("A long prompt");
});

test("a slow start shows that it is under way", async ({ page, world }) => {
  await world.open(
    "/new",
    "--workspace",
    world.folder("shop"),
    ...scripted("scripted", "-hang initialize"),
  );
  await button(page, "Start").click();
  await expect(page.getByRole("status")).toHaveText("Starting scripted. This can take a minute.");
});

test("only an admin can trust a folder", async ({ page, world }) => {
  const trusted = world.folder("docs");
  world.claude("Earlier", { directory: world.folder("used") });
  await world.daemon.start("--workspace", trusted, ...scripted("scripted"));
  await page.goto(`${world.daemon.url}/new#pair=${await world.daemon.newCode("operator")}`);
  await expect(section(page, "Workspaces")).toContainText(trusted);
  await expect(section(page, "Workspaces").getByRole("button")).toHaveCount(0);
  await expect(suggestedFolders(page)).toHaveCount(1);
  await page.getByLabel("Folder", { exact: true }).fill(world.folder("shop"));
  await button(page, "Start").click();
  await expect(page.getByRole("alert")).toContainText("An admin can trust");
  await expect(button(page, "Trust and start")).toHaveCount(0);
});

test("untrusting a folder closes its session, and continuing asks for trust", async ({
  page,
  world,
}) => {
  await begin(page, world, "One");
  await expect(section(page, "Status")).toContainText("Idle");
  await page.goto(`${world.daemon.url}/new`);
  await button(page, "Untrust").click();
  await page.getByRole("dialog").getByRole("button", { name: "Untrust" }).click();
  await expect(section(page, "Workspaces")).toContainText("not trusted");

  await page.getByRole("link", { name: "History" }).click();
  await expect(titlesIn(page, "Today")).toHaveText(["One"]);
  await button(page, "Continue").click();
  await button(page, "Trust and continue").click();
  await expect(promptField(page)).toBeFocused();
});
