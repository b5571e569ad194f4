import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, type Page } from "@playwright/test";
import { expectAccessible } from "./support/axe";
import { details, task } from "./support/pane";
import { section, test } from "./support/world";

const linked = (page: Page) => page.locator(".step[aria-current]");

test("ten thousand messages are read a stretch at a time", async ({ page, world }) => {
  const session = world.claude("Count");
  for (let n = 1; n < 10_000; n++)
    session.reply(n % 4000 === 1000 ? `Number ${n}, a zebra.` : `Number ${n}.`);
  const number = (n: number) => page.getByText(`Number ${n}.`, { exact: true });
  await world.open(`/sessions/${session.id}`);
  await expect(number(9999)).toBeInViewport();

  await test.step("a search goes from hit to hit", async () => {
    await page.getByRole("searchbox", { name: "Search this session" }).fill("ZEBRA");
    await page.keyboard.press("Enter");
    await expect(linked(page)).toContainText("Number 1000,");
    await page.getByRole("button", { name: "Next hit" }).click();
    await expect(linked(page)).toContainText("Number 5000,");
    await expect(page.locator(".toolbar").getByRole("status")).toHaveText("2 of 3");
  });

  await test.step("a link opens 5,000 deep, and reading goes on both ways", async () => {
    await page.reload();
    await expect(linked(page).locator("mark")).toHaveText("zebra");
    await expect(linked(page)).toBeInViewport();
    // Each of these is the last that is loaded, and stays in view as more arrive.
    for (const n of [5100, 5200, 5300, 5400, 5500]) {
      await number(n).scrollIntoViewIfNeeded();
      await expect(number(n + 1)).toBeAttached();
      await expect(number(n)).toBeInViewport();
    }
    await expect(page.locator(".step")).toHaveCount(500);
    await number(5101).scrollIntoViewIfNeeded();
    await expect(number(5100)).toBeAttached();
    await expect(number(5101)).toBeInViewport();
    await expect(page.locator(".step")).toHaveCount(500);
  });

  await test.step("either end is one press away, and the end is followed", async () => {
    await page.getByRole("button", { name: "Start", exact: true }).click();
    await expect(number(1)).toBeInViewport();
    await page.keyboard.press("End");
    await expect(number(9999)).toBeInViewport();
    session.reply("Number 10000.").status("busy");
    await expect(number(10_000)).toBeInViewport();
  });
});

test("a link reaches into a cut output and into what a fork copied", async ({ page, world }) => {
  const output = `${"filler line\n".repeat(5000)}the \x1b[1mneedle\x1b[0m, no pineneedle\n`;
  const origin = world
    .claude("Look", { at: Date.now() - 600_000 })
    .call("Bash", { command: "cat log" }, { content: output })
    .reply("Seen.");
  const fork = origin.fork().prompt("Go on");
  await world.open(`/sessions/${origin.id}?q=needle`);
  await page.getByRole("button", { name: "Next hit" }).click();
  await expect(page.locator("mark")).toHaveText(["needle"]);
  await expect(page.locator("mark")).toBeInViewport();
  await expect(page.getByRole("button", { name: /Show earlier/ })).toBeVisible();

  await page
    .locator(".step.reply")
    .getByRole("link", { name: /Link to message/ })
    .click();
  await expect(linked(page)).toContainText("Seen.");
  const { hash } = new URL(page.url());
  await (await details(page)).locator("dt:text-is('Forks') + dd").getByRole("link").click();
  await expect(page.locator(".step")).toHaveText([/Go on/]);
  await page.goto(`${world.daemon.url}/sessions/${fork.id}${hash}`);
  await expect(linked(page)).toContainText(/before the fork.*Seen\./);

  await page.goto(`${world.daemon.url}/sessions/${origin.id}#m9999`);
  await expect(page.getByRole("alert")).toHaveText("This session has no message 9999.");
});

test("edits are diffs, code is highlighted and progress settles", async ({ page, world }) => {
  const edit = {
    file_path: "/src/cart.ts",
    old_string: "let a = 1;\nuse(a);",
    new_string: "const a = 2;\nuse(a);",
  };
  const session = world
    .claude("Edit")
    .call("Edit", edit, { content: "Updated" })
    .call("Write", { file_path: "/src/a.txt", content: "one\ntwo\n" }, { content: "Written" })
    .call(
      "Bash",
      { command: "make" },
      { content: "10%\r\x1b[K55%\r\x1b[K100%\nok\x1b[3", is_error: true },
    )
    .reply("```python\ndef total(): return 'x' # why\n```")
    .status("busy");
  await world.open(`/sessions/${session.id}`);
  await expect(page.locator(".markdown .hljs-keyword")).toHaveText(["def", "return"]);
  await details(page);
  await expect(section(page, "Status over time")).toContainText("Working");
  await page.getByRole("button", { name: "Details", exact: true }).click();

  await page.getByRole("button", { name: /^Edited cart.ts and a.txt/ }).click();
  await page.locator("summary", { hasText: "+1 −1" }).click();
  await expect(page.locator(".diff del")).toHaveText("let a = 1;");
  await expect(page.locator(".diff ins .hljs-keyword")).toHaveText("const");
  await expect(page.locator(".diff [data-line]")).toHaveCount(0);
  await page.locator("summary", { hasText: "a.txt" }).click();
  await expect(page.locator(".diff [data-line='2']")).toHaveText("two");
  await page.locator("summary", { hasText: "failed" }).click();
  await expect(page.locator(".output.failed pre")).toHaveText("100%\nok");
  await page.getByRole("button", { name: "Show what was written over" }).click();
  await expect(page.locator(".output.failed pre")).toHaveText("10%\n55%\n100%\nok");

  await expectAccessible(page);
});

test("calls fold into a line, which a hit or a copied link opens", async ({ page, world }) => {
  const directory = world.folder("shop");
  const file_path = join(directory, "src/cart.ts");
  const ok = { content: "ok" };
  const todos = [
    { content: "Add rates", status: "completed" },
    { content: "Use them", status: "in_progress" },
  ];
  const session = world
    .claude("Fix it", { directory })
    .call("TodoWrite", { todos }, ok)
    .call("Read", { file_path }, { content: "a zebra" })
    .call("Bash", { command: "npm test" }, { content: "1 failed", is_error: true })
    .call("Edit", { file_path, old_string: "a", new_string: "b", replace_all: false }, ok)
    .reply("Done.");
  await world.open(`/sessions/${session.id}`);
  const run = page.getByRole("button", { name: "Edited cart.ts, read cart.ts +1 −1 1 failed" });
  const lines = page.locator(".step summary");
  await expect(lines).toHaveText([/1 of 2 done · Use them/, /npm test.*failed/]);

  await run.click();
  const edit = page.locator(".step.call", { hasText: "Edited" });
  await edit.locator("summary").click();
  await expect(edit.locator("figcaption")).toHaveText("src/cart.ts");
  await expect(edit).not.toContainText(/replace.all|\/shop/i);
  await edit.getByRole("button", { name: "Raw input" }).click();
  await expect(edit).toContainText('"replace_all":false');
  await expectAccessible(page);

  // As on plain HTTP.
  await page.evaluate(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
  await edit.locator("> .permalink").click();
  await expect(edit.getByRole("status")).toHaveText("Link copied");
  const field = page.getByRole("searchbox", { name: "Search this session" });
  await field.press("ControlOrMeta+V");
  await expect(field).toHaveValue(page.url());
  await page.reload();
  await expect(linked(page).locator(".diff ins")).toHaveText("b");

  await run.click();
  await expect(lines).toHaveCount(2);
  await field.fill("zebra");
  await field.press("Enter");
  await expect(linked(page).locator("mark")).toBeInViewport();
});

test("a session of nothing but calls stays at its end", async ({ page, world }) => {
  const session = world.claude("Look");
  for (let n = 0; n < 400; n++) session.call("Bash", { command: `echo ${n}` }, { content: "ok" });
  await world.open(`/sessions/${session.reply("Seen.").id}`);
  await expect(page.locator(".step.run")).toHaveText("Ran 249 commands");
  session.reply("And more.").status("busy");
  await expect(page.getByText("And more.")).toBeInViewport();
  await expect(page.getByRole("button", { name: /^Load .* messages/ })).toHaveText([/earlier/]);
});

test("a real call links to its subagent, and the session can be resumed", async ({
  page,
  world,
}) => {
  const captures = join(import.meta.dirname, "../../testdata/captures");
  cpSync(join(captures, "codex/.codex"), join(world.home, ".codex"), { recursive: true });
  const directory = world.folder("shop");
  const session = world.claude("Resume me", { directory });
  await world.open("/sessions/01a2adfd-d4ad-7533-9331-da1d337846f5");
  await details(page);
  await expect(section(page, "Status over time").getByRole("listitem")).toHaveText([/Unknown/]);
  await page.getByRole("button", { name: "Details", exact: true }).click();
  await page.locator(".delegated").first().getByRole("link").click();
  await expect(page.getByRole("link", { name: "Parent session" })).toBeVisible();

  await page.goto(`${world.daemon.url}/sessions/${session.id}`);
  const resume = await task(page, "Resume");
  const command = `cd ${directory} && claude --resume ${session.id}`;
  await expect(resume.locator("pre")).toHaveText(command);
  // As on plain HTTP.
  await page.evaluate(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
  await page.getByRole("button", { name: "Copy" }).click();
  await expect(resume.getByRole("status")).toHaveText("Copied");
  await page.keyboard.press("Escape");
  const field = page.getByRole("searchbox", { name: "Search this session" });
  await field.press("ControlOrMeta+V");
  await expect(field).toHaveValue(command);
});

test("markup stays text and asks for nothing, in the page and in its export", async ({
  page,
  world,
}) => {
  const remote = "https://remote.test/bait";
  await page.context().route(remote, (route) => route.abort());
  const run = "document.title='ran'";
  const markup =
    `</pre></details></title><img src="${remote}" onerror="${run}"><script>${run}</script>` +
    `<iframe src="${remote}"></iframe><link rel="stylesheet" href="${remote}">` +
    `<style>@import "${remote}";</style><svg onload="${run}"></svg>`;
  const secret = `ghp_${"a1B2".repeat(9)}`;
  const session = world
    .claude(markup)
    .call(markup, { command: markup, [markup]: secret }, { content: markup })
    .call("Write", { file_path: `${markup}.html`, content: markup }, { content: "ok" })
    .reply(
      `${markup}\n\ninline ${markup}\n\n\`\`\`html\n${markup}\n\`\`\`\n\n![chart](${remote}) ` +
        `[script](javascript:${run}) <javascript:${run}> [data](data:text/html,x) [local](/#pair=X)`,
    );
  const requests: string[] = [];
  page.context().on("request", (request) => requests.push(request.url()));

  const check = async () => {
    for (const summary of await page
      .locator("details:not([open]) > summary")
      .all()
      .then((all) => all.reverse())) {
      await summary.click();
    }
    await expect(page.locator("body")).toContainText(`inline ${markup}`);
    await expect(
      page.locator("body").locator("img, script, iframe, link, style, [onload], [onerror]"),
    ).toHaveCount(0);
    await expect(
      page.locator("a[href^='javascript:'], a[href^='data:'], a[href*='pair=']"),
    ).toHaveCount(0);
    expect(await page.title()).not.toBe("ran");
  };

  await world.open(`/sessions/${session.id}`);
  await expect(page.locator(".markdown .hljs-name").first()).toBeVisible();
  await check();
  await expect(page.getByRole("link", { name: "[image: chart]" })).toHaveAttribute("href", remote);
  await expect(page.locator(`.markdown a:not([href="${remote}"])`)).toHaveCount(0);
  await task(page, "Export");
  await page.getByRole("checkbox", { name: /Redact secrets/ }).check();
  await expectAccessible(page);
  const downloading = page.waitForEvent("download");
  await page.getByRole("button", { name: "HTML", exact: true }).click();
  const download = await downloading;
  expect(download.suggestedFilename()).toMatch(/.\.html$/);
  const file = join(world.home, "export.html");
  await download.saveAs(file);
  expect(readFileSync(file, "utf8")).not.toContain(secret);
  expect(
    requests.filter((url) => !url.includes(world.daemon.url) || url.endsWith("/bait")),
  ).toEqual([]);

  await page.goto("about:blank");
  requests.length = 0;
  await page.goto(pathToFileURL(file).href);
  await check();
  expect(requests).toEqual([pathToFileURL(file).href]);
  await expectAccessible(page);
});
