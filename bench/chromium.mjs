// Starts the Chromium that is on PATH, through the dashboard's copy of Playwright.
import { createRequire } from "node:module";

const require = createRequire(new URL("../web/", import.meta.url));
const { chromium } = require("@playwright/test");
const which = require("which");

export function launch() {
  const executablePath = ["chromium", "chromium-browser", "google-chrome"]
    .map((name) => which.sync(name, { nothrow: true }))
    .find(Boolean);
  if (!executablePath) throw new Error("Chromium is not on PATH: install it, as with `apt install chromium`");
  return chromium.launch({ executablePath, args: ["--disable-background-networking"] });
}
