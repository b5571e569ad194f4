import { expect, type Page } from "@playwright/test";
import { liveRow } from "../src/api/fixtures";
import type { Ask, Live } from "../src/api/types";
import { SETTLE_MS } from "../src/keys/guard";
import { expectAccessible } from "./support/axe";
import { pressKey } from "./support/decide";
import { begin, button, promptField } from "./support/hosting";
import { pane, showRows } from "./support/rows";
import { test, type World } from "./support/world";

test.use({ viewport: { width: 1440, height: 900 } });

function asking(id: string, rest: Partial<Ask> = {}): Live {
  const summary = `Run ${rest.id ?? id}`;
  const ask: Ask = { id, kind: "permission", summary, options: [], answerable: true, ...rest };
  return liveRow(id, { status: "blocked", reason: ask.kind, ask, can: ["answer", "focus"] });
}

/**
 * Shows rows in the inbox, and stops the page's clock: a key then comes in the very instant of the
 * last change, until `look` lets a moment pass. `sent` has all that the page posts about a session.
 */
async function inbox(page: Page, world: World, first: Live[]) {
  let rows = first;
  const sent: [path: string, body?: unknown][] = [];
  await showRows(page, () => rows);
  await page.route(/\/api\/agents\/\w+\/(answer|reply|stop|seen|focus)$/, (route) => {
    const [path = ""] = route.request().url().split("/agents/").slice(1);
    const body = route.request().postDataJSON();
    sent.push(body ? [path, body] : [path]);
    return route.fulfill({ json: {} });
  });
  await page.clock.install();
  await world.open(`/?session=${first[0]?.id}`);
  await expect(button(page, "Go to terminal")).toBeVisible();
  await page.clock.pauseAt(Date.now() + 600_000);
  const look = () => page.clock.runFor(SETTLE_MS);
  return {
    sent,
    look,
    /** Looks, and then presses keys one right after another. */
    press: async (...keys: string[]) => {
      await look();
      for (const key of keys) await page.keyboard.press(key);
    },
    chosen: (id: string) => expect(page).toHaveURL(new RegExp(`session=${id}$`)),
    show: async (next: Live[]) => {
      rows = next;
      await page.evaluate(() => dispatchEvent(new Event("online")));
    },
  };
}

test("all that waits is dealt with by keys alone", async ({ page, world }) => {
  const options: Ask["options"] = [
    { id: "once", label: "Yes", decision: "allow" },
    { id: "ever", label: "Always", decision: "allow", lasting: true },
  ];
  const question = (text: string, multiple: boolean) => ({
    text,
    multiple,
    options: [{ label: "A" }, { label: "B" }, { label: "C" }],
  });
  const questions = [question("One?", false), question("Some?", true), question("Own?", false)];
  const { sent, press, chosen } = await inbox(page, world, [
    asking("a"),
    asking("b"),
    asking("c", { options }),
    asking("d", { kind: "question", questions: [question("Which?", false)] }),
    asking("e", { kind: "question", questions }),
    liveRow("f", { status: "done", since: 1, can: ["reply"] }),
    liveRow("g", { status: "done", since: 2 }),
  ]);
  await press("j", "ArrowDown", "k");
  await chosen("b");
  await press("ArrowUp", "t");
  await press("a");
  await chosen("b");
  await press("d");
  await page.keyboard.type("a bad idea");
  await page.keyboard.press("Enter");
  await chosen("c");
  await press("2");
  await chosen("d");
  await press("3");
  await chosen("e");
  await press("2", "1", "2", "3", "2", "Enter", "4", "4", "2", "Enter");
  await chosen("f");
  const answer = (id: string, rest: object) => [`${id}/answer`, { ask_id: id, ...rest }];
  expect(sent).toEqual([
    ["a/focus"],
    answer("a", { decision: "allow" }),
    answer("b", { decision: "deny", message: "a bad idea" }),
    answer("c", { decision: "allow", option_id: "ever" }),
    answer("d", { decision: "allow", answers: { 0: ["C"] } }),
    answer("e", { decision: "allow", answers: { 0: ["B"], 1: ["A", "C"], 2: ["42"] } }),
  ]);

  await press("r", "o", "k", "Enter");
  await chosen("g");
  expect(sent).toContainEqual(["f/reply", expect.objectContaining({ text: "ok" })]);
  await page.keyboard.press("e");
  await expect(page.getByRole("alert")).toContainText("Nothing was sent.");
  await press("e");
  await expect.poll(() => sent.filter(([path]) => path === "g/seen")).toHaveLength(1);
});

test("no key answers an ask that was not seen", async ({ page, world }) => {
  const [a, b, c] = [asking("a"), asking("b"), asking("c")];
  const { sent, look, press, chosen, show } = await inbox(page, world, [a, b, c]);
  const allowed = (id: string, ask_id = id) => [`${id}/answer`, { ask_id, decision: "allow" }];
  const dropped = page.getByRole("alert").filter({ hasText: "Nothing was sent." });

  await test.step("with a modifier, in a field, or amid stray typing", async () => {
    await press("Control+a", "Alt+a", "Meta+a", "Control+Alt+a", "Shift+A");
    await press("d", "a", "Escape");
    await expect(page.getByLabel("Reason for denying")).toHaveCount(0);
    await press("w", "a");
    await expect(dropped).toBeVisible();
  });
  await test.step("held", async () => {
    await look();
    await page.keyboard.down("a");
    await chosen("b");
    await look();
    await page.keyboard.down("a");
    await page.keyboard.up("a");
  });
  await test.step("doubled, and mashed", async () => {
    await press("a");
    await chosen("c");
    for (let i = 0; i < 4; i++) {
      await page.keyboard.press("a");
      await page.clock.runFor(SETTLE_MS / 2);
    }
    await expect(dropped).toBeVisible();
  });
  await test.step("as another takes its place", async () => {
    await look();
    await show([asking("c", { id: "c2" })]);
    await expect(pane(page)).toContainText("Run c2");
    for (const key of ["a", "d", "Enter"]) await page.keyboard.press(key);
  });
  await test.step("in a sentence whose field has gone", async () => {
    await press("d", "n", "o");
    await show([asking("c", { id: "c3" })]);
    await expect(pane(page)).toContainText("Run c3");
    await press("a");
    await press("Escape");
  });
  await test.step("behind the palette", async () => {
    await press("Control+k");
    await show([asking("c", { id: "c4" })]);
    await expect(pane(page)).toContainText("Run c4");
    await look();
    await expect(page.getByRole("option", { name: /^History/ })).toBeVisible();
    await expect(page.getByRole("option", { name: /^Allow/ })).toHaveCount(0);
    await press("Escape", "a");
    await expect(dropped).toBeVisible();
  });
  await show([asking("c", { id: "last" })]);
  await expect(pane(page)).toContainText("Run last");
  await press("a");
  await expect.poll(() => sent).toEqual([allowed("a"), allowed("b"), allowed("c", "last")]);
});

test("a key allows a long command only when all of it has been in sight", async ({
  page,
  world,
}) => {
  const detail = Array.from({ length: 60 }, (_, i) => `echo ${i}`).join("\n");
  const { sent, press } = await inbox(page, world, [asking("a", { detail })]);
  const allow = button(page, "Allow");
  const outOfSight = page.getByRole("alert").filter({ hasText: "out of sight" });
  await press("a");
  await expect(pane(page)).toContainText("echo 59");

  // The focus jumps over the middle.
  await allow.focus();
  await press("Enter");
  await expect(outOfSight).toBeVisible();
  await expect(allow).not.toBeInViewport();
  while (await outOfSight.isVisible()) {
    expect(sent).toEqual([]);
    await press("a");
  }
  await expect(allow).toBeInViewport({ ratio: 1 });
  await expect.poll(() => sent).toEqual([["a/answer", { ask_id: "a", decision: "allow" }]]);
});

test("keys allow and stop a real session, and the palette and the sheet open", async ({
  page,
  world,
}) => {
  const past = world.claude("Tune the café's ovens").reply("Done.");
  await begin(page, world, "[permission] [hang]");
  await expect(button(page, "Allow")).toBeVisible();
  const palette = page.getByRole("dialog", { name: "Command palette" });
  const find = async (words: string, name: RegExp) => {
    await page.keyboard.press("Control+k");
    await page.keyboard.type(words);
    await expect(palette.getByRole("option", { selected: true })).toHaveAccessibleName(name);
  };

  await find("ovens", /Tune the café/);
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(new RegExp(`/sessions/${past.id}$`));
  await find("insi", /^Insights/);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/\/insights$/);
  await find("shop", /permission/);
  await page.keyboard.press("Enter");

  await expect(pane(page).getByRole("button", { name: "Allow", exact: true })).toBeVisible();
  await pressKey(page, "a");
  await expect(pane(page)).toContainText("Given allow");
  await page.keyboard.press("r");
  await expect(promptField(page)).toBeFocused();
  await page.keyboard.press("Escape");
  await pressKey(page, "x");
  await expect(page.getByRole("button", { name: /^Stop/ })).toHaveCount(0);

  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keys" })).toContainText("Pick an option");
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await page.keyboard.press("/");
  await expect(page.getByRole("searchbox", { name: "Search all sessions" })).toBeFocused();
});
