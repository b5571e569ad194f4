import { expect } from "@playwright/test";
import { expectAccessible } from "./support/axe";
import { minutesAgo, section, test } from "./support/world";

test.use({ locale: "en-GB", timezoneId: "Asia/Kathmandu" });

test("time, waits, tokens and failures are charted", async ({ page, world }) => {
  const row = (table: string) => page.getByRole("table", { name: table }).locator("tbody tr");
  await world.open("/insights");
  await expect(page.getByText("Nothing to count in these days")).toBeVisible();
  await world.daemon.stop();

  world.claude("Old", { at: minutesAgo(50 * 24 * 60), directory: "/src/<b>api" }).reply("Done.");
  const priced = world.claude("Older", { at: minutesAgo(200 * 24 * 60) });
  priced.model = "claude-opus-4-1";
  priced.reply("One.").reply("Two.").reply("Three.");
  const session = world
    .claude("Migrate", { at: minutesAgo(50) })
    .call("Edit", { file_path: "a.ts" }, { content: "No such file", is_error: true })
    .call("Edit", { file_path: "b.ts" }, { content: "Done" })
    .call("Bash", { command: "TOKEN=hunter2 npm run migrate" })
    .status("waiting", "permission prompt");
  session.at = undefined;
  await world.daemon.start();
  await page.reload();
  const time = section(page, "Working and waiting");
  await expect(time).toContainText(/Waited on you50m \d\ds.*Waits1/);
  await expect(row("Failures by tool")).toHaveText([/Edit Claude Code\s*1\s*2\s*50%/]);

  await test.step("a wait that was open still counts once when it has ended", async () => {
    session.status("busy");
    await expect.poll(async () => (await world.daemon.live()).sessions[0]?.status).toBe("working");
    await page.getByRole("button", { name: "7d" }).click();
    await expect(row("Waits by command")).toHaveText([
      /^Bash: npm run Claude Code\s*50m \d\ds\s*1$/,
    ]);
    await expect(row("Time by project")).toHaveText([/^shop\s*50m/]);
  });

  await test.step("the range and the filters are in the address", async () => {
    await page.getByRole("button", { name: "90d" }).click();
    await expect(row("Tokens by project")).toHaveText([/shop\s*360/, /<b>api\s*120/]);
    await page.getByRole("button", { name: "Output" }).click();
    await page.getByRole("combobox", { name: "Project" }).selectOption("<b>api");
    await expect(page).toHaveURL(/\/insights\?days=90&tokens=output&project=/);
    await page.reload();
    await expect(row("Tokens by model")).toHaveText([/test-model\s*20/]);
    await expect(time).toContainText(/No time was recorded.*imported history has none/);
    await page.getByRole("combobox", { name: "Project" }).selectOption("");
    await expect(time).toContainText("Waited on you");
  });

  await test.step("a chart is read by keyboard, or as a table", async () => {
    const chart = page.getByRole("slider", { name: "Tokens by day" });
    await chart.press("Home");
    await expect(chart).toHaveAttribute("aria-valuetext", /: Output 0$/);
    for (let day = 0; day < 89 - 50; day++) await page.keyboard.press("ArrowRight");
    await expect(chart).toHaveAttribute("aria-valuetext", /: Output 20$/);
    await section(page, "Tokens").getByText("Show as a table").click();
    await expect(row("Tokens by day")).toHaveText([/60$/, /20$/]);
  });

  await test.step("cost is an estimate, and what has no price is never $0", async () => {
    const cost = section(page, "Cost");
    await expect(cost).toContainText("No price is known for 480 tokens of test-model.");
    await expect(cost).not.toContainText("$");
    await page.getByRole("button", { name: "400d" }).click();
    await expect(cost).toContainText("Estimate at API prices$0.01");
    await expect(row("Cost by model")).toHaveText([/opus.*\$0\.01–$/, /test-model\s*unknown480$/]);
    await expect(cost.getByRole("slider")).toHaveAttribute("aria-valuetext", /: Cost 360 unpriced/);
  });

  await test.step("it fits a phone, and axe finds no fault", async () => {
    await page.setViewportSize({ width: 375, height: 700 });
    await expect(page.getByRole("slider", { name: "Time by week" })).toBeVisible();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(
      375,
    );
    await expectAccessible(page);
  });

  await world.daemon.stop();
  await page.getByRole("button", { name: "7d" }).click();
  await expect(page.getByText("Could not load the figures.")).toBeVisible();
  await expect(time).toBeHidden();
});
