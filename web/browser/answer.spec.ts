import { expect } from "@playwright/test";
import { liveRow } from "../src/api/fixtures";
import type { Ask, Live } from "../src/api/types";
import { decide } from "./support/decide";
import { begin, button } from "./support/hosting";
import { details } from "./support/pane";
import { accept, showRows } from "./support/rows";
import { section, test } from "./support/world";

test.use({ viewport: { width: 375, height: 700 } });

function ask(id: string, rest: Partial<Ask> = {}): Ask {
  return { id, kind: "permission", summary: `Bash: ${id}`, options: [], answerable: true, ...rest };
}

const asking = (first: Ask, rest: Partial<Live> = {}) =>
  liveRow(first.id, { status: "blocked", reason: first.kind, ask: first, ...rest });

test("an answer that comes second is refused, and the next ask stays open", async ({
  page,
  world,
}) => {
  await begin(page, world, "[permission] [permission]");
  await expect(button(page, "Allow")).toBeVisible();
  await page.route("**/answer", async (route) => {
    const [row] = (await world.daemon.live()).sessions;
    await world.daemon.answer(row?.id ?? "", row?.ask?.id, "deny");
    await route.continue();
  });
  expect(await decide(button(page, "Allow"))).toBe(409);
  await expect(page.getByRole("alert")).toContainText(/not used.*npm test.*already answered/);
  await expect(page.getByText("Given reject.")).toBeVisible();
  await expect(button(page, "Allow")).toBeEnabled();
  await button(page, "OK").click();
  await details(page);
  await expect(section(page, "Record").getByRole("listitem")).toHaveText([
    /^Sent denial/,
    /^Replied/,
    /^Started/,
  ]);
});

for (const [name, after] of [
  ["an ask that took another's place", [asking(ask("c"), { id: "a" }), asking(ask("b"))]],
  ["a row that moved up", [asking(ask("b"))]],
] as const) {
  test(`a tap does not land on ${name}`, async ({ page, world }) => {
    let rows = [asking(ask("a")), asking(ask("b"))];
    await showRows(page, () => rows);
    const answers = await accept(page, "answer");
    await page.clock.install();
    await world.open();
    const allow = button(page, "Allow").first();
    await expect(allow).toBeEnabled();
    const { x = 0, y = 0 } = (await allow.boundingBox()) ?? {};

    // With the page's clock stopped, the tap comes in the instant of the change.
    await page.clock.pauseAt(Date.now() + 600_000);
    rows = [...after];
    await page.evaluate(() => dispatchEvent(new Event("online")));
    await expect(page.getByText("Bash: a")).toHaveCount(0);
    await page.mouse.click(x + 10, y + 10);
    await expect(page.getByRole("alert")).toContainText("Nothing was sent.");

    await page.clock.resume();
    await button(page, "OK").click();
    await decide(button(page, "Deny").first());
    expect(answers).toEqual([{ ask_id: after[0].ask?.id, decision: "deny" }]);
  });
}

test("a long command is allowed only once all of it shows, hidden characters too", async ({
  page,
  world,
}) => {
  const start = "cat \u202Etxt.sh\n";
  const cut = ask("a", { detail: start, detail_cut: true });
  const detail = `${start}${"\n".repeat(50)}rm\u200B notes`;
  await showRows(page, () => [asking(cut)]);
  await page.route("**/asks", (route) =>
    route.fulfill({ json: { asks: [ask("other"), ask("a", { detail })] } }),
  );
  await world.open();
  await expect(button(page, "Deny")).toBeVisible();
  await expect(button(page, "Allow")).toHaveCount(0);
  await button(page, "Read all to allow").click();
  await expect(page.locator("pre")).toHaveText("cat <U+202E>txt.sh rm<U+200B> notes");
  await expect(page.locator("mark")).toHaveCount(2);
  await expect(button(page, "Allow")).toBeEnabled();
});

test("parallel asks are answered apart, with lasting options and questions", async ({
  page,
  world,
}) => {
  const options: Ask["options"] = [
    { id: "once", label: "Yes", decision: "allow" },
    { id: "ever", label: "Always", decision: "allow", lasting: true },
  ];
  const questions = [
    { text: "Which?", multiple: true, options: [{ label: "A" }, { label: "B" }] },
    { text: "Why?", multiple: false, options: [] },
  ];
  const more_asks = [ask("b", { kind: "question", subagent: "Explore", questions })];
  await showRows(page, () => [asking(ask("a", { options }), { more_asks })]);
  const answers = await accept(page, "answer");
  await world.open();

  await expect(page.getByText("From the subagent Explore")).toBeVisible();
  for (const name of ["A", "B"]) await page.getByRole("checkbox", { name }).check();
  await expect(button(page, "Send answers")).toBeDisabled();
  await page.getByLabel("Your answer").fill("Both");
  await decide(button(page, "Send answers"));

  await expect(button(page, "Yes")).toHaveClass(/primary/);
  await expect(button(page, "Always")).not.toHaveClass(/primary/);
  await decide(page.getByRole("group", { name: /later asks/ }).getByRole("button"));
  expect(answers).toEqual([
    { ask_id: "b", decision: "allow", answers: { 0: ["A", "B"], 1: ["Both"] } },
    { ask_id: "a", decision: "allow", option_id: "ever" },
  ]);
});

test("an ask that only the terminal can answer says where to go", async ({ page, world }) => {
  const terminal = { kind: "tmux", target: "work:@1.%3" };
  const why_not = { answer: "To answer here, run `whowaits setup`." };
  const rest: Partial<Live> = { terminal, why_not, can: ["screen", "focus"] };
  await showRows(page, () => [asking(ask("a", { answerable: false }), rest)]);
  await world.open();
  await expect(page.locator(".why-not code")).toHaveText("whowaits setup");
  const toScreen = page.getByRole("link", { name: "Answer on its screen" });
  await expect(toScreen).toHaveAttribute("href", "/sessions/a/screen");
  await expect(section(page, "Needs you")).toContainText(/in tmux session work.*Bash: a/);
  await expect(section(page, "Needs you").getByRole("button")).toHaveText([
    "Go to terminal",
    "Snooze",
  ]);
  // The daemon knows no such session.
  await button(page, "Go to terminal").click();
  await expect(page.getByRole("alert")).toContainText("Could not go to the terminal");
});

test("the record of answers does not push an open ask off the screen", async ({ page, world }) => {
  const { id } = world.claude("Migrate");
  await showRows(page, () => [asking(ask("a"), { id })]);
  const act = { decision: "allow", device: "Phone", summary: "Bash: ls", text: "Allow" };
  await page.route("**/answers?*", async (route) => {
    await button(page, "Allow").waitFor();
    await route.fulfill({ json: { answers: [3, 2, 1].map((ts) => ({ ...act, ts })), next: null } });
  });
  await world.open(`/sessions/${id}`);
  await details(page);
  await expect(section(page, "Record").getByRole("listitem")).toHaveCount(3);
  await expect(button(page, "Allow")).toBeInViewport({ ratio: 1 });
  await page.unrouteAll({ behavior: "wait" });
});

test("a plan is read as Markdown, and sent back or approved", async ({ page, world }) => {
  const detail = `# Round once\n\n${"- A step\n".repeat(10)}\nThe **last** line`;
  const options: Ask["options"] = [
    { id: "edits", label: "Approve and accept edits", decision: "allow" },
    { id: "each", label: "Approve and ask for each", decision: "allow" },
  ];
  const plan = (id: string) => ask(id, { detail, options, action: { kind: "plan" } });
  let row = asking(plan("a"));
  await showRows(page, () => [row]);
  const answers = await accept(page, "answer");
  await world.open();
  await expect(section(page, "Plan").getByRole("heading")).toHaveText("Round once");
  await expect(page.getByRole("button", { name: /^Approve/ })).toHaveCount(0);
  const feedback = page.getByLabel("What should change?");
  await feedback.press("Enter");
  await feedback.fill("Skip the migration");
  await feedback.press("Enter");
  await expect(button(page, "Send back")).toBeDisabled();

  row = asking(plan("b"), { id: "a" });
  await button(page, "Read all to approve").click();
  await expect(section(page, "Plan").locator("strong")).toHaveText("last");
  await decide(button(page, "Approve and accept edits"));
  expect(answers).toEqual([
    { ask_id: "a", decision: "deny", message: "Skip the migration" },
    { ask_id: "b", decision: "allow", option_id: "edits" },
  ]);
});

test("a read-only device reads the ask and has no controls", async ({ page, world }) => {
  await begin(page, world, "[permission]");
  await expect(button(page, "Allow")).toBeVisible();
  const known = page.waitForResponse(
    async (response) =>
      response.url().endsWith("/api/me") && (await response.json()).role === "read_only",
  );
  await page.goto(`${world.daemon.url}/#pair=${await world.daemon.newCode("read_only")}`);
  await button(page, "Take the lesser role").click();
  await known;
  const main = page.getByRole("main");
  await expect(section(page, "Needs you")).toContainText("npm test");
  // The one button only groups the list.
  await expect(main.getByRole("button")).toHaveAccessibleName("List options");
  await expect(main.getByRole("link")).toHaveCount(1);
  await main.getByRole("link").click();
  await expect(section(page, "Status")).toContainText("npm test");
  await expect(section(page, "Status").getByRole("button")).toHaveCount(0);
  await expect(main.locator("textarea")).toHaveCount(0);
  await expect(main.getByRole("button", { name: /Organise|Continue|Close|Stop/ })).toHaveCount(0);
});

test("a button that the viewer scrolls to in its pane takes a tap at once", async ({
  page,
  world,
}) => {
  const { id } = world.claude("Migrate");
  const more_asks = ["b", "c", "d", "e"].map((name) => ask(name));
  let first = ask("a");
  await showRows(page, () => [asking(first, { id, more_asks })]);
  const answers = await accept(page, "answer");
  await page.clock.install();
  await world.open(`/sessions/${id}`);
  const last = button(page, "Allow").nth(4);
  await expect(page.locator(".step")).toHaveCount(1);
  await expect(last).toBeEnabled();
  await page.clock.pauseAt(Date.now() + 600_000);
  // The jump in time may show the connection as lost. Once this has arrived, nothing moves any more.
  first = ask("f");
  await page.evaluate(() => dispatchEvent(new Event("online")));
  await expect(page.getByText("Bash: f")).toBeVisible();
  await page.clock.runFor(1000);
  await expect(last).not.toBeInViewport();
  await last.click();
  await expect.poll(() => answers).toEqual([{ ask_id: "e", decision: "allow" }]);
});
