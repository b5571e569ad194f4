// Usage: node choose.mjs SIGN_IN_LINK
//
// Opens Now at 1440 x 900 and chooses each row but the first, by key and then, in a page loaded
// anew, by a click that nothing was read ahead for. It prints the milliseconds from each press to
// the frames that show the session's title and its conversation, as JSON.
import { launch } from "./chromium.mjs";

const [link] = process.argv.slice(2);
const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });

const times = {};
for (const [how, address] of Object.entries({ key: link, click: new URL("/", link).href })) {
  await page.goto(address);
  await page.waitForSelector(".inbox-pane .steps");
  const rows = await page.locator(".live-row").count();
  times[how] = [];
  for (let i = 1; i < rows; i++) {
    await page.waitForTimeout(400); // a quick reader's pace
    // The neighbours of the chosen row are read ahead, so clicks go by a stride.
    times[how].push(await page.evaluate(choose, how === "key" ? undefined : (i * 3) % rows));
  }
}
console.log(JSON.stringify(times));
await browser.close();

/** Runs in the page. Without the index of a row to click, it presses j. */
async function choose(index) {
  const start = performance.now();
  if (index === undefined) {
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "j", bubbles: true, cancelable: true }));
  } else {
    document.querySelectorAll(".live-row .row-link")[index].click();
  }
  const find = (selector) => document.querySelector(selector);
  const drawn = async (isThere) => {
    do await new Promise(requestAnimationFrame);
    while (!isThere());
    await new Promise((afterPaint) => setTimeout(afterPaint));
    return performance.now() - start;
  };
  const titled = () => find(".inbox-pane h1")?.textContent === find(".live-row [aria-current]")?.textContent;
  const [title, conversation] = await Promise.all([drawn(titled), drawn(() => titled() && find(".inbox-pane .steps"))]);
  return { title, conversation };
}
