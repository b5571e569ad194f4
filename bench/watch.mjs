// Usage: node watch.mjs SIGN_IN_LINK SESSION_ID
//
// Opens Now and a session's page in Chromium, and prints "loaded BYTES" for Now's first load, with the
// session beside the list. From then on it prints "shows X" after each frame that gives the
// session another status or mark-N.
import { launch } from "./chromium.mjs";

const [link, id] = process.argv.slice(2);
const browser = await launch();
const context = await browser.newContext();

const sizes = [];
context.on("requestfinished", (request) => sizes.push(request.sizes()));
const row = `.live-row:has(a[href$="${id}"])`;
const now = await context.newPage();
await now.goto(link);
await now.waitForSelector(row);
await now.click(`${row} .row-link`);
await now.waitForSelector(".inbox-pane .steps");
await now.waitForTimeout(1000); // for what it loads unasked
const bytes = (await Promise.all(sizes)).reduce((sum, size) => sum + Math.max(size.responseBodySize, 0), 0);
context.removeAllListeners("requestfinished");

// In a window of its own, since a tab that is behind another gets one frame a second.
const session = await browser.newPage({ storageState: await context.storageState() });
await session.goto(new URL(`/sessions/${id}`, link).href);
await session.waitForSelector(".pane");

for (const page of [now, session]) await page.exposeFunction("report", (text) => console.log("shows", text));
await now.evaluate(follow, { selector: row, property: "className", pattern: "blocked|working" });
await session.evaluate(follow, { selector: ".pane", property: "textContent", pattern: "mark-\\d+\\." });
console.log("loaded", bytes);

/** Runs in a page, and reports the last match in an element's property when it differs. */
function follow({ selector, property, pattern }) {
  const read = () => document.querySelector(selector)?.[property].match(new RegExp(pattern, "g"))?.at(-1);
  let last = read();
  new MutationObserver(() => {
    const text = read();
    if (!text || text === last) return;
    last = text;
    requestAnimationFrame(() => setTimeout(() => window.report(text)));
  }).observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
}
