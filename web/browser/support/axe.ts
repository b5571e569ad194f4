import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

/**
 * Fails on each serious or critical fault that axe finds in the page as it stands, light and dark.
 * The test goes on, so that one run lists them all. The page is left light.
 */
export async function expectAccessible(page: Page): Promise<void> {
  // A button is dim for a moment after it moves. axe could read its colour then, and its state later.
  await page.evaluate(() => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("button { opacity: 1 !important; transition: none !important }");
    document.adoptedStyleSheets = [sheet];
  });
  const faults: string[] = [];
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    // The legacy mode opens no second tab, which only frames of another origin need.
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
    // Only colours differ between the two.
    if (colorScheme === "dark") axe.withRules(["color-contrast", "link-in-text-block"]);
    for (const { id, impact, nodes } of (await axe.analyze()).violations) {
      if (impact !== "serious" && impact !== "critical") continue;
      faults.push(...nodes.map((n) => `${colorScheme}, ${id}: ${n.target}: ${n.failureSummary}`));
    }
  }
  expect.soft(faults, `faults at ${page.url()}`).toEqual([]);
}
