import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { liveRow } from "../src/api/fixtures";
import { expectAccessible } from "./support/axe";
import { press } from "./support/decide";
import { accept, showRows } from "./support/rows";
import { test, type World } from "./support/world";

const inHours = (hours: number) => Math.round(Date.now() / 1000 + hours * 3600);

/** Writes a Codex session that told, two hours ago, of a full window which has reset since, and of another. */
function tellWindows(world: World): void {
  const [id, timestamp] = [randomUUID(), new Date(inHours(-2) * 1000).toISOString()];
  const rate_limits = {
    primary: { used_percent: 100, window_minutes: 300, resets_at: inHours(-1) },
    secondary: { used_percent: 62.5, window_minutes: 10080, resets_at: inHours(50) },
  };
  const records = [
    { timestamp, type: "session_meta", payload: { id, cwd: "/src/billing" } },
    { timestamp, type: "event_msg", payload: { type: "token_count", rate_limits } },
  ];
  mkdirSync(join(world.home, ".codex/sessions"), { recursive: true });
  writeFileSync(
    join(world.home, `.codex/sessions/rollout-${id}.jsonl`),
    records.map((record) => `${JSON.stringify(record)}\n`).join(""),
  );
}

test("a phone shows the usage windows, and continues a session at the reset", async ({
  page,
  world,
}) => {
  await page.setViewportSize({ width: 375, height: 700 });
  tellWindows(world);
  const reset_at = inHours(3);
  await showRows(page, () => [
    liveRow("s", { status: "done", outcome: "rate_limited", reset_at, can: ["reply"] }),
  ]);
  const sent = await accept(page, "reply");
  await world.open();
  await page.getByRole("button", { name: "No usage today · Codex 7 d: 62%" }).click();
  const details = page.getByRole("dialog", { name: "Cost and limits" });
  await expect(details).toContainText(/Read \dh \d\dm ago5 hReset at .*7 d62%Resets at /);
  await expectAccessible(page);
  await details.getByRole("button", { name: "Close" }).click();

  await press(page.getByRole("button", { name: /^Continue at / }));
  await expect.poll(() => sent).toEqual([{ text: "Continue", not_before: reset_at }]);
});
