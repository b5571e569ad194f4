import { expect, type Page } from "@playwright/test";
import { liveRow } from "../src/api/fixtures";
import { expectAccessible } from "./support/axe";
import { decide, press } from "./support/decide";
import { begin, button, promptField, said, send } from "./support/hosting";
import { details } from "./support/pane";
import { accept, showRows } from "./support/rows";
import { section, test } from "./support/world";

const queue = (page: Page) =>
  page.getByRole("list", { name: "Queued prompts" }).getByRole("listitem");

test("a prompt whose response was lost runs once, also after a reload", async ({ page, world }) => {
  await begin(page, world, "One");
  await expect(section(page, "Status")).toContainText("Idle");
  await page.route("**/reply", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await promptField(page).fill("Two");
  await promptField(page).press("Enter");
  await expect(page.getByRole("alert")).toContainText("Could not send the prompt.");

  await page.reload();
  await expect(promptField(page)).toHaveValue("Two");
  await send(page, "Two");
  // Once it was taken, the same words are a new prompt.
  await send(page, "Two");
  await send(page, "Last");
  await expect(said(page).last()).toHaveText("You said: Last");
  await expect(page.locator(".step.prompt > .verbatim")).toHaveText(["One", "Two", "Two", "Last"]);
});

test("a double click removes one prompt, and the rest outlast the session", async ({
  page,
  world,
}) => {
  await begin(page, world, "[hang]");
  for (const text of ["First", "Second", "Third"]) await send(page, text);
  await expect(queue(page)).toHaveCount(3);
  let removals = 0;
  page.on("request", (request) => request.method() === "DELETE" && removals++);
  await press(queue(page).first().getByRole("button", { name: "Remove" }));
  await expect(queue(page)).toHaveText([/Second/, /Third/]);
  await queue(page).first().getByRole("button", { name: "Remove" }).hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });

  await press(button(page, "Close session"));
  await button(page, "End and close").click();
  await expect(queue(page)).toHaveText([/held.*Second/, /held.*Third/]);
  expect(removals).toBe(1);
  await page.reload();
  await expect(queue(page).first().getByRole("button")).toHaveText(["Discard"]);
  await press(button(page, "Discard").first());
  await expect(queue(page)).toHaveText([/Third/]);
  await button(page, "Continue session").click();
  await press(queue(page).getByRole("button", { name: "Send" }));
  await expect(said(page).last()).toHaveText("You said: Third");
  await expect(queue(page)).toHaveCount(0);
});

test("with the history out of reach, a running session keeps its controls", async ({
  page,
  world,
}) => {
  await begin(page, world, "[permission] [hang]");
  await page.route(/\/api\/agents\/[^/]+(\/(messages|forks|answers)\b.*)?$/, (route) =>
    route.fulfill({ status: 503, json: { error: "the database is out of reach" } }),
  );
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("Could not load the conversation.");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("[permission] [hang]");
  expect(await decide(button(page, "Allow"))).toBe(200);
  await expect(section(page, "Status")).toContainText("Working");
  await press(button(page, "Stop"));
  await expect(section(page, "Status")).toContainText("Idle");

  await promptField(page).fill("Half a thought");
  await page.unrouteAll({ behavior: "wait" });
  await page.keyboard.type("!");
  await page.evaluate(() => dispatchEvent(new Event("online")));
  await expect(said(page).first()).toHaveText("[permission] [hang]");
  await expect(promptField(page)).toBeFocused();
  await expect(promptField(page)).toHaveValue("Half a thought!");
  await details(page);
  await expect(section(page, "Record")).toContainText(/Stopped from .+Sent answer from/);
});

test("Now stops a runaway, but not with a tap that was meant for another row", async ({
  page,
  world,
}) => {
  // Only here does every row show its Stop.
  await page.setViewportSize({ width: 375, height: 800 });
  const working = (id: string) => liveRow(id, { status: "working", can: ["stop"] });
  const runaway = { ...working("b"), hint: "npm test failed 5 times in a row", queue: ["1", "2"] };
  let rows = [working("a"), runaway];
  await showRows(page, () => rows);
  const stops = await accept(page, "stop");
  await page.clock.install();
  await world.open();
  const last = section(page, "Working").getByRole("listitem").last();
  await expect(last).toContainText(/npm test failed 5 times.*2 queued/);
  await expect(last.getByRole("img", { name: "May be running away" })).toBeVisible();
  await expect(last.getByRole("button")).toBeEnabled();

  // With the page's clock stopped, the tap comes in the instant of the change.
  await page.clock.pauseAt(Date.now() + 600_000);
  rows = [runaway];
  await page.evaluate(() => dispatchEvent(new Event("online")));
  await expect(button(page, "Stop")).toHaveCount(1);
  await button(page, "Stop").click({ force: true });
  await expect(page.getByRole("alert")).toContainText("Nothing was sent.");

  await page.clock.resume();
  await button(page, "OK").click();
  await press(button(page, "Stop"));
  await expect(button(page, "Stopping…")).toBeVisible();
  await expect.poll(() => stops.length).toBe(1);
});

test("a draft outlasts a refusal, and a session that takes no text says why", async ({
  page,
  world,
}) => {
  const { id } = world.claude("In a pane");
  let row = liveRow(id, { can: ["reply"] });
  await showRows(page, () => [row]);
  await world.open(`/sessions/${id}`);
  await promptField(page).fill("Go on");
  // The daemon knows of no pane.
  await button(page, "Send").click();
  await expect(page.getByRole("alert")).toContainText("Could not send the prompt.");

  row = liveRow(id, { why_not: { reply: "Run `whowaits away on` first." } });
  await expect(page.locator(".why-not code")).toHaveText("whowaits away on");
  await expect(button(page, "Send")).toBeDisabled();
  await expect(promptField(page)).toHaveValue("Go on");

  const replies = await accept(page, "reply");
  await page.getByRole("link", { name: /^Now/ }).click();
  await expect(section(page, "Idle")).toBeVisible();
  row = liveRow(id, { status: "done", can: ["reply"] });
  await section(page, "Finished").getByRole("button", { name: "Reply" }).click();
  await button(page, "Send").click();
  await expect(promptField(page)).toHaveValue("");
  expect(replies).toEqual([{ text: "Go on", queue: true, request_id: expect.any(String) }]);
});

test("a quick reply only fills the field, and the device keeps its own", async ({
  page,
  world,
}) => {
  const { id } = world.claude("In a pane");
  await showRows(page, () => [liveRow(id, { can: ["reply"] })]);
  const replies = await accept(page, "reply");
  await world.open(`/sessions/${id}`);
  await button(page, "Edit quick replies").click();
  await page.getByRole("dialog").getByRole("textbox").fill("Ship it\n\n Thanks ");
  await button(page, "Save").click();
  await page.reload();
  const chips = page.getByRole("group", { name: "Quick replies" }).getByRole("button");
  await expect(chips).toHaveText(["Ship it", "Thanks", "Edit"]);
  await button(page, "Ship it").dblclick();
  await expect(promptField(page)).toHaveValue("Ship it");
  await expectAccessible(page);

  await promptField(page).blur();
  await page.keyboard.press("r");
  await page.keyboard.type(" now");
  await page.keyboard.press("Enter");
  await expect(promptField(page)).toHaveValue("");
  await expect(promptField(page)).not.toBeFocused();
  expect(replies).toEqual([{ text: "Ship it now", queue: true, request_id: expect.any(String) }]);
});

test("a dialog leads to the screen, which has an address of its own", async ({ page, world }) => {
  await showRows(page, () => [
    liveRow("a", { status: "blocked", reason: "dialog", can: ["screen"] }),
  ]);
  const json = { screen_id: "1", text: "Do you trust this folder?\n> 1. Yes\n  2. No" };
  await page.route("**/api/agents/a/screen", (route) => route.fulfill({ json }));
  await world.open();
  await page.getByRole("link", { name: "Answer on its screen" }).click();
  await expect(section(page, "Screen")).toContainText("Do you trust this folder?");
  await page.reload();
  await expect(section(page, "Screen")).toContainText("Do you trust this folder?");
  await expectAccessible(page);
});

test("a session that takes no text is offered no reply, and says so beside Stop", async ({
  page,
  world,
}) => {
  const { id } = world.claude("In no pane");
  const why_not = { reply: "It runs in no pane." };
  let row = liveRow(id, { status: "done", why_not });
  await showRows(page, () => [row]);
  await world.open();
  await expect(section(page, "Finished").getByRole("link")).toHaveCount(1);
  await expect(page.locator(".row-actions")).toContainText("Mark seen");
  await expect(page.locator(".row-actions")).not.toContainText("Reply");

  row = liveRow(id, { status: "blocked", can: ["stop"], why_not });
  await page.locator("a.row-link").click();
  await expect(page.locator(".prompt-line")).toContainText("It takes no prompt from here.Stop");
});
