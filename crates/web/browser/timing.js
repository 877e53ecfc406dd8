// For the benchmark: opens each page afresh behind the given sign-in link, and prints the median
// milliseconds until it is drawn, as JSON.

import { pages } from "../assets/pages.js";
import { launch, PHONE } from "./rig.js";

const RUNS = 5;
const link = process.argv[2];
const browser = await launch();
const page = await browser.newPage({ ...PHONE, reducedMotion: "reduce" });
await page.addInitScript(() => {
  const drawn = new MutationObserver(() => {
    if (!document.querySelector(".page")) return;
    drawn.disconnect();
    requestAnimationFrame(() => setTimeout(() => (document.body.dataset.drawnAt = `${performance.now()}`)));
  });
  drawn.observe(document, { childList: true, subtree: true });
});
await page.goto(link);
await page.locator(".page").waitFor();

const rows = [];
// Only the Android app has the device page.
for (const { name } of pages.filter((entry) => entry.needs !== "device")) {
  const times = [];
  while (times.length < RUNS) {
    await page.goto("about:blank");
    await page.goto(`${new URL(link).origin}/#${name}`);
    times.push(Number(await page.locator("body[data-drawn-at]").getAttribute("data-drawn-at")));
  }
  rows.push([`page ${name}`, times.sort((a, b) => a - b)[RUNS >> 1]]);
}
await browser.close();
console.log(JSON.stringify(rows));
