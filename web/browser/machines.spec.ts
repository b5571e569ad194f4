import { expect } from "@playwright/test";
import { liveRow } from "../src/api/fixtures";
import type { LiveView } from "../src/api/types";
import { expectAccessible } from "./support/axe";
import { press } from "./support/decide";
import { button } from "./support/hosting";
import { accept, rowOf, showRows } from "./support/rows";
import { minutesAgo, section, test, titlesIn } from "./support/world";

const on = (machine: string) => ({ title: `On ${machine}`, machine, machine_id: `id-${machine}` });

test("each session names its machine, which can be chosen and may be unreachable", async ({
  page,
  world,
}) => {
  const fleet: NonNullable<LiveView["fleet"]> = {
    machines: [
      { id: "id-build", name: "build", reachable: true },
      { id: "id-gpu", name: "gpu", reachable: false, last_seen: minutesAgo(5) / 1000 },
      { id: "id-laptop", name: "laptop", reachable: true, local: true },
    ],
  };
  const rows = [
    liveRow("a", { ...on("laptop"), status: "blocked" }),
    liveRow("b", { ...on("build"), status: "blocked" }),
    liveRow("c", { ...on("gpu"), status: "unknown", can_dismiss: true }),
  ];
  await showRows(page, () => rows, fleet);
  await world.open();
  await expect(section(page, "Status unknown")).toContainText("gpu is unreachable");
  await expect(page.getByRole("button", { name: /gpu unreachable since/ })).toBeVisible();
  await expectAccessible(page);
  await expect(page).toHaveTitle("(2+) whowaits");
  const dismissed = await accept(page, "dismiss");
  await press(rowOf(page, "On gpu").getByRole("link"));
  await press(rowOf(page, "On gpu").getByRole("button", { name: "Dismiss" }));
  await expect.poll(() => dismissed.length).toBe(1);

  await button(page, "build 1 waiting").click();
  await expect(titlesIn(page, "Needs you")).toHaveText(["On build"]);
  await expect(page.getByRole("heading", { level: 1 }).first()).toHaveText("2 agents need you");

  for (const [view, route] of [
    ["Activity", "timeline"],
    ["History", "agents"],
  ]) {
    await page.getByRole("link", { name: view, exact: true }).click();
    const filtered = page.waitForRequest(`**/api/${route}?*machine=id-gpu*`);
    await page.getByRole("combobox", { name: "Machine" }).selectOption("gpu");
    await filtered;
  }

  await page.getByRole("link", { name: /^Now/ }).click();
  rows.splice(0, 2);
  await expect(page.getByRole("heading", { level: 1 }).first()).toHaveText(
    "Somebody may be waiting: gpu is unreachable",
  );
  await expect(page).toHaveTitle("(?) whowaits");

  fleet.machines.push({ id: "id-old", name: "old", reachable: true, problem: "its clock is off" });
  await expect(page.getByText("its clock is off")).toBeVisible();

  fleet.outage = "the connection was refused";
  await expect(page.getByRole("alert").first()).toContainText("No database.");
});
