import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { ClaudeSession } from "./support/claude";
import { press } from "./support/decide";
import { begin, button, said } from "./support/hosting";
import { task } from "./support/pane";
import { scripted } from "./support/scripted";
import { section, test } from "./support/world";

test("Continue offers to put a deleted transcript back, or says why not", async ({
  page,
  world,
}) => {
  const folder = world.folder("shop");
  const own = new ClaudeSession(world.home, folder);
  await begin(page, world, "One", { agent: scripted("claude", `-session-id ${own.id}`), folder });
  await expect(section(page, "Status")).toContainText("Idle");
  await press(button(page, "Close session"));
  await expect(button(page, "Continue session")).toBeVisible();
  await page.reload();
  own.prompt("One").reply("As written.");
  await expect(said(page)).toHaveText(["One", "As written."]);
  const whole = readFileSync(own.transcript, "utf8");

  writeFileSync(own.transcript, "");
  await page.reload();
  await expect(section(page, "Continue")).toContainText("holds none of the conversation");
  await expect(button(page, "Continue session")).toHaveCount(0);

  rmSync(own.transcript);
  await page.reload();
  await button(page, "Continue session").click();
  await expect(section(page, "Put the transcript back?")).toContainText(own.transcript);
  expect(existsSync(own.transcript)).toBe(false);
  await button(page, "Put back and continue").click();
  await expect(button(page, "Close session")).toBeVisible();
  expect(readFileSync(own.transcript, "utf8")).toBe(whole);
  await expect(said(page)).toHaveText(["One", "As written."]);
});

test("a deleted transcript can be downloaded, and put back for a terminal", async ({
  page,
  world,
}) => {
  const session = world.claude("Keep me", { directory: world.folder("shop") });
  const whole = readFileSync(session.transcript, "utf8");
  await world.open(`/sessions/${session.id}`);
  await task(page, "Export");
  rmSync(session.transcript);
  const download = page.waitForEvent("download");
  await button(page, "Original").click();
  expect(readFileSync(await (await download).path(), "utf8")).toBe(whole);
  await page.getByRole("checkbox", { name: /Redact/ }).check();
  await expect(button(page, "Original")).toBeDisabled();

  await button(page, "Close").click();
  const resume = await task(page, "Resume");
  await button(page, "Put back").click();
  await expect(resume.locator("pre")).toContainText(session.id);
  expect(readFileSync(session.transcript, "utf8")).toBe(whole);
});

test("a search in a fork shows what it inherited", async ({ page, world }) => {
  const origin = world.claude("Find the wombat");
  for (let i = 0; i < 3; i++) origin.prompt(`Step ${i}`).reply("Done.");
  const fork = origin.fork();
  for (let i = 0; i < 200; i++) fork.prompt(`Later ${i}`).reply("Done.");
  await world.open(`/sessions/${fork.id}`);
  const field = page.getByRole("searchbox", { name: "Search this session" });
  await field.fill("wombat");
  await field.press("Enter");
  await expect(page.locator(".step mark").first()).toHaveText("wombat");
  await expect(button(page, "Hide messages from before the fork")).toBeVisible();
});
