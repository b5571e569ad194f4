import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, type Page } from "@playwright/test";
import which from "which";
import { expectAccessible } from "./support/axe";
import type { ClaudeSession } from "./support/claude";
import { begin, button, said } from "./support/hosting";
import { details, tab } from "./support/pane";
import { rowOf } from "./support/rows";
import { section, test, type World } from "./support/world";

const listed = (page: Page) => page.getByRole("list", { name: "Files" }).getByRole("button");
const field = (page: Page) => page.getByRole("textbox", { name: "Comment" });

function edit(session: ClaudeSession, file: string, start: number, lines: string[]): void {
  const filePath = `/src/shop/${file}`;
  const side = (other: string) => lines.filter((l) => l[0] !== other).map((l) => l.slice(1));
  const input = { old_string: side("+").join("\n"), new_string: side("-").join("\n") };
  const structuredPatch = [{ oldStart: start, newStart: start, lines }];
  const result = { content: "Updated" };
  session.call("Edit", { file_path: filePath, ...input }, result, { filePath, structuredPatch });
}

const VAT = [" // Cents.", "-const vat = floor(net * RATE);", "+const vat = round(net * RATE);"];

/** Makes a repository, and lets the daemon find git. */
function repository(world: World) {
  const folder = world.folder("shop");
  world.daemon.env = { PATH: dirname(which.sync("git")) };
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@example.com", ...args], {
      cwd: folder,
      env: { ...world.daemon.env, HOME: world.home, GIT_CONFIG_NOSYSTEM: "1" },
    });
  const write = (name: string, content: string) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  };
  git("init", "-q", "-b", "main");
  return { folder, git, write };
}

test("a finished row leads to the turn's edits, which follow the session", async ({
  page,
  world,
}) => {
  test.slow();
  const session = world.claude("Fix VAT rounding").status("busy");
  session.model = "claude-sonnet-4-5";
  edit(session, "old.ts", 1, Array(120).fill("+step();"));
  session.reply("First.").prompt("Go on");
  edit(world.claude("Rename the rate").status("busy"), "src/cart.ts", 3, ["-a", "+b"]);
  await world.open();
  await expect(section(page, "Working").getByRole("listitem")).toHaveCount(2);
  edit(session, "src/cart.ts", 11, [...VAT, "+// \u202Eadmin", `+"${"long ".repeat(300)}";`]);
  const denied = { file_path: "/src/shop/no.ts", old_string: "a", new_string: "b" };
  session.call("Edit", denied, { content: "Denied", is_error: true });
  session.call("Bash", { command: "npm test" }, { content: "Exit code 1", is_error: true });
  session.reply("Done.").status("idle");

  await expect(section(page, "Finished")).toContainText(/tests failed.*under \$0\.01/);
  await expect(section(page, "Working")).toContainText("120 unpriced tokens");
  const finished = rowOf(page, "Fix VAT rounding");
  await expect(finished.getByTitle("1 file")).toHaveText("+3 −1");
  await finished.hover();
  await finished.getByRole("link", { name: "Changes" }).click();
  await expect(tab(page, "Changes")).toHaveText("Changes 2 (+123 −1)");
  await expect(page.getByRole("link", { name: "Review 1 file +3 −1" })).toBeVisible();
  await expect(listed(page)).toHaveText([/cart\.ts src\s*\+3 −1/]);
  const cart = section(page, "src/cart.ts");
  await expect(cart.locator(".changed")).toHaveText(["floor", "round"]);
  await expect(cart.locator("ins[data-line='12'] .hljs-keyword")).toHaveText("const");
  await expect(cart).toContainText("<U+202E>admin");
  await expect(page.locator(".caution")).toContainText(
    "Rename the rate has also edited src/cart.ts",
  );
  await expect(page.getByText("Also running in this folder: Rename the rate")).toBeVisible();
  await expectAccessible(page);
  await cart.getByRole("button", { name: "503 more characters" }).click();
  await expect(cart).toContainText('long ";');

  await button(page, "Session").click();
  await expect(listed(page)).toHaveCount(2);
  await page.locator(".pane-view").evaluate((view) => view.scrollTo(0, 0));
  edit(session.prompt("More").status("busy"), "b.ts", 1, VAT);
  await expect(listed(page)).toHaveText([/old/, /cart/, /b\.ts/]);

  // Further down, nothing moves until the reader asks.
  await listed(page).nth(1).click();
  await page.reload();
  await expect(cart).toBeInViewport();
  const place = await cart.boundingBox();
  edit(session, "old.ts", 1, ["+first();", " step();"]);
  await expect(button(page, "Show newer changes")).toBeVisible();
  expect(await cart.boundingBox()).toEqual(place);
  await button(page, "Show newer changes").click();
  await expect(section(page, "old.ts")).toContainText("first();");

  await cart.getByRole("link", { name: "Go to edit" }).click();
  await expect(page.locator(".step[aria-current] .changed")).toHaveText(["floor", "round"]);
  const facts = await details(page);
  await expect(facts).toContainText(/Costunder \$0\.01An estimate at API prices/);
  await expect(facts).toContainText("800 in, 160 out");
});

test("comments on git's changes outlast a reload and an edit, and are sent once", async ({
  page,
  world,
}) => {
  test.slow();
  const { folder, git, write } = repository(world);
  write("cart.ts", "const rate = 19;\nconst vat = floor(net);\n");
  write("gone.txt", "Bye\n");
  write("old name.md", "# Notes\n\nThey stay as they are.\n");
  git("add", ".");
  git("commit", "-m", "Start");
  git("switch", "-qc", "vat");
  for (let n = 0; n < 200; n++) write(`z/${n}.txt`, `File ${n}\n`);
  git("add", ".");
  git("commit", "-m", "Add many");
  write("cart.ts", "const rate = 20;\nconst vat = round(net);\n");
  git("rm", "gone.txt");
  git("mv", "old name.md", "née.md");
  write("logo.png", "\0PNG");
  write("package-lock.json", '{"locked": true}\n');
  await begin(page, world, "One", { folder });

  await tab(page, "Changes").click();
  await expect(page.getByText("This session has edited no file")).toBeVisible();
  await button(page, "Uncommitted").click();
  await expect(listed(page)).toHaveText([
    /cart\.ts\s*\+2 −2/,
    /gone\.txt\s*deleted/,
    /logo\.png\s*binary/,
    /née\.md\s*renamed/,
    /package-lock\.json\s*new/,
  ]);
  await expect(section(page, "née.md")).toContainText("old name.md → née.md");
  await expect(page.getByText("locked")).toHaveCount(0);
  await section(page, "package-lock.json").getByRole("button").click();
  await expect(page.getByText("locked")).toBeVisible();

  const cart = section(page, "cart.ts");
  await cart.getByRole("button", { name: "Comment on line 1" }).click();
  await field(page).fill("Why 20?");
  await page.keyboard.press("Enter");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await field(page).fill("Half");
  await page.keyboard.press("Escape");
  await cart.getByRole("button", { name: "Edit" }).last().click();
  await field(page).fill("Half to even");

  write("cart.ts", "// VAT\nconst rate = 21;\nconst vat = round(net);\n");
  await page.reload();
  await expect(cart.getByRole("form", { name: "Comment on cart.ts:3" })).toContainText("to even");
  await expect(section(page, "Comments on lines that are not shown")).toContainText("Why 20?");
  await page.route("**/reply", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  const send = section(page, "Your comments").getByRole("button", { name: /Send|Queue/ });
  await send.click();
  await expect(page.getByRole("alert")).toContainText("Could not send the comments.");
  await expectAccessible(page);
  write("cart.ts", "// VAT\n\nconst rate = 21;\nconst vat = round(net);\n");
  await page.reload();
  await expect(cart.getByRole("form", { name: "Comment on cart.ts:4" })).toBeVisible();
  await send.click();
  await expect(page.getByText(/(Sent|Queued) 2 comments/)).toBeVisible();
  await expect(page.locator(".comment")).toHaveCount(0);

  const asked = new Set<string>();
  page.on("request", (request) => request.url().includes("path=") && asked.add(request.url()));
  await button(page, "Branch").click();
  await expect(listed(page)).toHaveCount(205);
  await listed(page).last().click();
  await expect(page.getByText("File 99", { exact: true })).toBeInViewport();
  expect(asked.size).toBeLessThan(12);

  rmSync(folder, { recursive: true });
  await button(page, "Uncommitted").click();
  await expect(page.locator(".state.card")).toContainText("These changes cannot be shown");
  await tab(page, "Conversation").click();
  await expect(said(page)).toHaveCount(4);
  await expect(said(page).nth(2)).toContainText(
    "cart.ts:1 > const rate = 20; Why 20? cart.ts:3 > const vat = round(net); Half to even",
  );
});

test.describe("on a phone", () => {
  test.use({
    viewport: { width: 375, height: 700 },
    hasTouch: true,
    isMobile: true,
    permissions: ["clipboard-read", "clipboard-write"],
  });

  test("a read-only device comments by touch, and copies", async ({ page, world }) => {
    const session = world.claude("Fix VAT rounding");
    edit(session, `${"deep/".repeat(20)}cart.ts`, 11, [...VAT, `+${"x".repeat(400)}`]);
    await world.daemon.start();
    const code = await world.daemon.newCode("read_only");
    await page.goto(`${world.daemon.url}/sessions/${session.id}/changes#pair=${code}`);
    const scopes = page.getByRole("group", { name: "Scope" }).getByRole("button");
    await expect(scopes).toHaveText(["Last turn", "Session"]);
    for (const word of ["floor", "Cents"]) {
      await page.locator(".line", { hasText: word }).tap();
      await field(page).fill(`About ${word}`);
      await button(page, "Done").tap();
    }
    await button(page, "Remove").first().tap();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);

    await expect(section(page, "Your comments").getByRole("button")).toHaveText(["Copy"]);
    await button(page, "Copy").tap();
    await expect(page.getByText("Copied")).toBeVisible();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(
      /changes\.\n\n[a-z/]+cart\.ts:12 \(removed line\)\n> const vat = floor.*\n\nAbout floor$/,
    );
    await button(page, "Edit").tap();
    await expectAccessible(page);
  });
});

test("a view that could not be loaded says so, and comes with the daemon", async ({
  page,
  world,
}) => {
  await world.open();
  await page.evaluate(async () => void (await navigator.serviceWorker.ready));
  await world.daemon.stop();
  await page.getByRole("navigation").getByRole("link", { name: "History" }).click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("Could not load this view");
  await page.getByRole("main").getByRole("button", { name: "Retry" }).click();
  await expect(page.getByText("The daemon cannot be reached")).toBeVisible();
  await world.daemon.start();
  await page.reload();
  await expect(page).toHaveTitle(/History/);
});
