import { expect } from "@playwright/test";
import { ClaudeSession } from "./support/claude";
import { decide, press } from "./support/decide";
import { begin, button, promptField, said, send } from "./support/hosting";
import { details } from "./support/pane";
import { scripted } from "./support/scripted";
import { section, test } from "./support/world";

test("a turn streams, outlives a reload, and gives way to the queue", async ({ page, world }) => {
  await begin(page, world, "[tool] [hang]");
  const running = ["[tool] [hang]", "Waiting."];
  await expect(said(page)).toHaveText(running);
  await send(page, "Second");
  await send(page, "Third");
  await promptField(page).fill("Half a thought");

  await page.reload();
  const queue = page.getByRole("list", { name: "Queued prompts" }).getByRole("listitem");
  await expect(queue).toHaveText([/Second/, /Third/]);
  await expect(said(page)).toHaveText(running);
  await expect(promptField(page)).toHaveValue("Half a thought");
  await press(queue.first().getByRole("button", { name: "Remove" }));
  await expect(queue).toHaveText([/Third/]);

  await press(button(page, "Stop"));
  const all = [...running, "Third", "You said: Third"];
  await expect(said(page)).toHaveText(all);
  await expect(page.locator("summary")).toHaveText([/^Ran.*npm test/, /cancelled/]);
  await expect(queue).toHaveCount(0);

  await press(button(page, "Close session"));
  await expect(page.getByText("This session was closed.")).toBeVisible();
  await expect(said(page)).toHaveText(all);
  await page.reload();
  await expect(said(page)).toHaveText(all);
});

test("permissions and questions are answered on Now and on the page, and recorded", async ({
  page,
  world,
}) => {
  await begin(page, world, "[permission] [permission] [question] [question]");
  await page.getByRole("link", { name: /^Now/ }).click();
  await expect(section(page, "Needs you")).toContainText("npm test");
  await button(page, "Give a reason").click();
  await page.getByLabel("Reason for denying").fill("Not yet");
  await page.getByLabel("Reason for denying").press("Enter");
  await expect(page.getByLabel("Reason for denying")).toHaveCount(0);
  await section(page, "Needs you").getByRole("link").click();
  await expect(page.getByText("Given reject.")).toBeVisible();
  await expect(page.locator("summary")).toHaveCount(2);
  await decide(button(page, "Allow"));
  await expect(page.getByText("Given allow.")).toBeVisible();

  await decide(page.getByRole("button", { name: /^Blue/ }));
  await expect(page.getByText("Told Blue.")).toBeVisible();
  await page.getByLabel("Another answer").fill("Teal");
  await page.getByLabel("Another answer").press("Enter");
  await expect(page.getByText("Told Teal.")).toBeVisible();

  await details(page);
  await button(page, "Show earlier").click();
  await expect(section(page, "Record").getByRole("listitem")).toHaveText([
    /^Sent answer from .+Teal/,
    /^Sent answer from .+Blue/,
    /^Sent answer from .+npm test.*Allow/,
    /^Sent denial from .+npm test.*Not yet/,
    /^Replied from .+permission/,
    /^Started from /,
  ]);
});

test("a prompt that is refused stays in its field", async ({ page, world }) => {
  await begin(page, world, "[hang]");
  for (const text of ["2", "3", "4", "5"]) await send(page, text);
  await promptField(page).fill("One too many");
  await button(page, "Queue").click();
  await expect(page.getByRole("alert")).toContainText("5 prompts pending");
  await expect(promptField(page)).toHaveValue("One too many");
});

test("an error and a dead agent are told, and the session can go on", async ({ page, world }) => {
  await begin(page, world, "[error]");
  await expect(page.locator(".step.error")).toHaveText([/Scripted failure/]);
  await send(page, "[permission] [crash]");
  await send(page, "Never ran");
  await decide(button(page, "Allow"));
  await expect(page.getByRole("alert")).toHaveText("The agent’s process exited with code 3.");
  await expect(page.locator(".step.error").last()).toContainText("Never ran");

  await button(page, "Continue session").click();
  await send(page, "Again");
  await expect(said(page).last()).toHaveText("You said: Again");
  await expect(page.locator(".step.prompt")).toHaveCount(3);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("the agent's own transcript replaces ours with nothing doubled", async ({ page, world }) => {
  const folder = world.folder("shop");
  const own = new ClaudeSession(world.home, folder);
  const agent = scripted("claude", `-session-id ${own.id}`);
  await begin(page, world, "[think] [tool] [tool]", { agent, folder });
  await expect(section(page, "Status")).toContainText("Idle");
  await press(button(page, "Close session"));
  await expect(button(page, "Continue session")).toBeVisible();
  await page.reload();
  await expect(page.locator(".step")).toHaveCount(5);

  own.prompt("[think] [tool] [tool]").reply("Shorter.");
  await expect(page.locator(".step")).toHaveText([/think/, /Shorter/]);

  await button(page, "Continue session").click();
  await send(page, "[hang]");
  await expect(said(page).last()).toHaveText("Waiting.");
  own.prompt("[hang]").reply("Waiting.");
  await expect(await details(page)).toContainText("2 prompts");
  await expect(said(page)).toHaveText(["[think] [tool] [tool]", "Shorter.", "[hang]", "Waiting."]);
});

test("a turn of thousands of chunks still shows, with its ask", async ({ page, world }) => {
  await begin(page, world, "[flood 9000] [permission]");
  await expect(button(page, "Allow")).toBeVisible();
  await page.reload();
  await decide(button(page, "Allow"));
  await expect(said(page)).toHaveText(["[flood 9000] [permission]", /^Given allow. You said/]);
});

test("a session can be continued after the daemon restarts under it", async ({ page, world }) => {
  const flags = await begin(page, world, "One");
  await expect(said(page)).toHaveText(["One", "You said: One"]);
  await promptField(page).fill("Two");
  await world.daemon.stop();
  await world.daemon.start(...flags);
  await button(page, "Continue session").click();
  await promptField(page).press("Enter");
  await expect(said(page)).toHaveText(["One", "You said: One", "Two", "You said: Two"]);
});

test("continuing a Gemini session warns first", async ({ page, world }) => {
  await begin(page, world, "One", { agent: scripted("gemini", "-plain") });
  await expect(section(page, "Status")).toContainText("Idle");
  await press(button(page, "Close session"));
  await page.getByRole("link", { name: "History" }).click();
  await button(page, "Continue").click();
  await expect(section(page, "Gemini CLI may delete its own transcript")).toBeVisible();
  expect((await world.daemon.live()).sessions).toEqual([]);

  // The load itself waits for the minute in which the session began to end.
  const asked = page.waitForRequest("**/api/agents/*/continue");
  await button(page, "Continue anyway").click();
  await asked;
});

test("a replay that comes late doubles nothing", async ({ page, world }) => {
  await begin(page, world, "One", { agent: scripted("other", "-plain -late-replay") });
  await expect(section(page, "Status")).toContainText("Idle");
  await press(button(page, "Close session"));
  await button(page, "Continue session").click();
  await send(page, "Two");
  await expect(said(page)).toHaveText(["One", "You said: One", "Two", "You said: Two"]);
  await press(button(page, "Close session"));
  await expect(button(page, "Continue session")).toBeVisible();
});

test("a running session is not offered for continuing, and a refusal is shown", async ({
  page,
  world,
}) => {
  const directory = world.folder("shop");
  const session = world.claude("In a terminal", { directory }).status("idle");
  await world.open(`/sessions/${session.id}`, "--workspace", directory);
  await expect(section(page, "Status")).toBeVisible();
  await expect(section(page, "Continue")).toHaveCount(0);
  session.exit();
  await button(page, "Continue session").click();
  await expect(page.getByRole("alert")).toContainText("npm install");
});
