// Photographs every page, at both widths and in both themes and languages, into target/screenshots.
// `node crates/web/browser/screenshots.js [WORD…]` takes only the sets whose name has all the words.

import { pages } from "../assets/pages.js";
import { DESKTOP, install, launch, order, PHONE } from "./rig.js";

const FOLDER = "target/screenshots";
const browser = await launch();

/** @param {string} set @param {import("playwright-core").BrowserContextOptions} options */
async function photograph(set, options) {
  const rig = await install(browser, options);
  const { page } = rig;
  /** @param {string} name */
  async function shoot(name) {
    await page.waitForTimeout(400);
    await page.screenshot({ path: `${FOLDER}/${set}/${name.replaceAll("/", "-")}.png` });
  }
  /** @param {string} hash */
  async function visit(hash, name = hash) {
    await page.evaluate(() => document.querySelector(".page")?.remove());
    await page.goto(`${rig.origin}/#${hash}`);
    await page.locator(".page").waitFor();
    await shoot(name);
  }
  try {
    await page.goto(rig.origin);
    await shoot("sign-in");
    await page.goto(rig.link);
    await page.locator(".page").waitFor();
    for (const hash of ["setup/model", "setup/channel", "setup/channel/telegram"]) await visit(hash);
    for (const hash of ["chat", "tasks", "status"]) await visit(hash, `${hash}-empty`);
    await rig.api("/api/settings", rig.settings);
    await visit("setup/pair");
    await page.locator(".qr").waitFor();
    rig.text(await page.getByText(/^\/pair /).innerText());
    await page.locator(".empty").waitFor();
    await shoot("setup-done");

    await visit("chat");
    await order(page, options.locale === "zh-CN" ? "帮我把手机换成深色模式" : "Switch to the dark theme");
    await page.locator(".figures-line").click();
    await page.locator("summary").nth(2).click();
    await shoot("task");
    for (const entry of pages.filter((entry) => entry.needs !== "device")) await visit(entry.name);
    for (const hash of ["settings/feishu", "settings/telegram", "settings/policy"]) await visit(hash);
    await visit("status");
    await page.locator("button.row").click();
    await page.locator("dialog .qr").waitFor();
    await shoot("add-owner");
    const text =
      "#launch Notes\n#repeat_start\n  #tap Trip\n  #repeat_start\n    #scroll down\n  #repeat_end 3\n#repeat_end 10";
    await rig.api("/api/library/scripts", { name: "Notes", text });
    await visit("scripts/Notes");
    await visit("settings/wechat");
    await page.locator(".editor > .button").click();
    await page.locator("dialog .qr").waitFor();
    await shoot("scan");
    rig.text("scan");
    await page.locator("dialog input").waitFor();
    await shoot("scan-digits");
    await visit("cloud");
    await order(page, "Is my parcel on its way?");
    await page.locator(".message.sent").waitFor();
    rig.text(JSON.stringify({ type: "text", text: "It left the depot at nine." }));
    rig.text(JSON.stringify({ type: "push", text: "Your parcel is at the door." }));
    rig.text(JSON.stringify({ type: "error", message: "The tracking service is busy." }));
    await page.locator(".message.error").waitFor();
    await visit("cloud/3", "cloud-push");
    await visit("chat", "chat-done");
    await order(page, "Dim the screen");
    await page.locator(".activity li.good", { hasText: "Display" }).waitFor();
    await shoot("chat-running");
    await page.locator(".activity .danger").click();
    await page.locator(".examples .button").first().click();
    await page.locator(".choices").waitFor();
    await shoot("chat-approval");
  } finally {
    await rig.close();
  }
}

for (const [width, size] of Object.entries({ phone: { ...PHONE, deviceScaleFactor: 2 }, desktop: DESKTOP })) {
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    for (const locale of ["en-GB", "zh-CN"]) {
      const set = `${width}-${colorScheme}-${locale}`;
      if (process.argv.slice(2).every((word) => set.includes(word)))
        await photograph(set, { ...size, colorScheme, locale });
    }
  }
}
await browser.close();
