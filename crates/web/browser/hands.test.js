import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DESKTOP, order, PHONE, press, sees, until } from "./rig.js";
import { scenario } from "./scenario.js";

/** @import { Page } from "playwright-core" */

const PASSWORD = "Tr0ub4dor&3";
const KNOB_Y = 795;

/** A pixel of the simulated phone, as a point of the page. @param {Page} page @param {number} x @param {number} y */
async function spot(page, x, y) {
  const box = await page.locator(".driven .glass img").boundingBox();
  assert.ok(box);
  return /** @type {const} */ ([box.x + (box.width * x) / 1080, box.y + (box.height * y) / 2400]);
}

/** Makes a move, again if the picture was not yet the newest. @param {Page} page @param {() => Promise<unknown>} move */
const moves = (page, move) =>
  until(async () => (await Promise.all([page.waitForResponse("**/api/hands/move"), move()]))[0].ok());

/** @param {Page} page @param {number} x @param {number} y */
const tap = (page, x, y) => moves(page, async () => page.mouse.click(...(await spot(page, x, y))));

/** @param {string} folder */
function assertInNoFile(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
  assert.ok(files.length > 5);
  for (const { parentPath, name } of files) {
    try {
      assert.ok(!readFileSync(join(parentPath, name)).includes("Tr0ub4dor"), name);
    } catch (error) {
      // The daemon saves by renaming a temporary file, which may have gone since it was listed.
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "ENOENT") throw error;
    }
  }
}

scenario(
  "a login is finished on the live picture, and its password is kept nowhere",
  DESKTOP,
  async (rig) => {
    const { page } = rig;
    await rig.ready("#chat");
    await order(page, "read my mail");
    await sees(page, "A secret goes into “Password”.");
    await page.locator(".handed-over").waitFor();
    await page.locator(".composer textarea").fill(`it is ${PASSWORD}`);
    assert.ok(!(await page.evaluate(() => JSON.stringify({ ...localStorage }))).includes("Tr0ub4dor"));
    await page.keyboard.press("Enter");
    await sees(page, "I kept nothing of that");

    await tap(page, 540, 480);
    await sees(page, "A secret goes into “Email address”.");
    await page.getByLabel("Text", { exact: true }).fill("ann");
    await moves(page, () => press(page, "Type"));
    await sees(page, "A secret goes into “Password”.");
    await page.getByLabel("Secret", { exact: true }).fill(PASSWORD);
    await moves(page, () => press(page, "Type secret"));
    await page.screenshot({ path: "target/screenshots/hands.png" });
    assertInNoFile(dirname(rig.configFile));
    await tap(page, 540, 830);
    await press(page, "Done, go on");
    await sees(page, "Your ticket has come.");
    assertInNoFile(dirname(rig.configFile));
    const audit = JSON.stringify(await rig.api("/api/audit"));
    assert.ok(audit.includes("type a secret into") && !audit.includes("Tr0ub4dor"));
  },
);

scenario("a captcha that was handed over in Telegram is dragged on a small screen", PHONE, async (rig) => {
  const { page } = rig;
  await rig.ready("#chat");
  await rig.connectTelegram("7");
  rig.text("get past the captcha at https://captcha.example");
  await sees(page, "Please solve the puzzle.");
  await page.screenshot({ path: "target/screenshots/hands-asked.png" });
  await order(page, `the pw is ${PASSWORD}`);
  await sees(page, "I kept nothing of that");
  await page.setViewportSize({ width: 360, height: 640 });
  await press(page, "Do it here");
  const picture = await page.locator("dialog .glass img").boundingBox();
  const done = await page.getByRole("button", { name: "Done, go on" }).boundingBox();
  assert.ok(picture && picture.width >= 250 && done && done.y + done.height <= 640);
  await moves(page, async () => {
    await page.mouse.move(...(await spot(page, 131, KNOB_Y)));
    await page.mouse.down();
    await page.mouse.move(...(await spot(page, 702, KNOB_Y)), { steps: 8 });
    await page.mouse.up();
  });
  await page.screenshot({ path: "target/screenshots/hands-small.png" });
  await press(page, "Close");
  await press(page, "Continue");
  await until(async () => JSON.stringify(await rig.api("/api/tasks")).includes("The page is open."));
  assertInNoFile(dirname(rig.configFile));

  rig.text("ask me something");
  await page.getByLabel("Your answer").fill("large");
  await page.reload();
  await press(page, "Answer");
  await until(async () => JSON.stringify(await rig.api("/api/tasks")).includes("Large it is."));
});

scenario("watching does nothing, and taking over drives at once", DESKTOP, async (rig) => {
  const { page } = rig;
  await rig.ready("#chat");
  await order(page, "Dim the screen");
  await sees(page, "tap “Display”");
  await page.locator(".glass img").click();
  assert.equal((await rig.api("/api/activity")).driver, null);
  await assert.rejects(rig.api("/api/hands/take-over", {}), /signed-in browser/);
  await assert.rejects(rig.api("/api/chat", { text: `secret ${PASSWORD}` }), /signed-in browser/);

  await press(page, "Take over");
  await sees(page, "Driving by hand");
  const before = await page.locator(".glass img").getAttribute("src");
  await moves(page, () => press(page, "Home"));
  await until(async () => (await page.locator(".glass img").getAttribute("src")) !== before);
  await until(() => rig.command("screen").includes("Star Catch"));
  const times = [];
  for (let touches = 0; touches < 9; touches++) {
    await page.waitForTimeout(700);
    const [response] = await Promise.all([
      page.waitForResponse("**/api/hands/move"),
      page.mouse.click(...(await spot(page, 540, 1900))),
    ]);
    assert.ok(response.ok());
    times.push(Math.round(response.request().timing().responseStart));
  }
  console.log(`a touch reached the phone in ${times.sort((a, b) => a - b).join(", ")} ms`);
  await press(page, "Hand back");
  await sees(page, "Working…");
});

scenario("on a phone, the field for a secret is in view when one is wanted", PHONE, async (rig) => {
  const { page } = rig;
  await rig.ready("#chat");
  await order(page, "read my mail");
  await press(page, "Do it here");
  await sees(page, "A secret goes into “Password”.");
  await page.screenshot({ path: "target/screenshots/hands-secret.png" });
  const field = await page.getByLabel("Secret", { exact: true }).boundingBox();
  assert.ok(field && field.y + field.height <= PHONE.viewport.height);
});

scenario("no key, text or focus is lost while a move is under way", DESKTOP, async (rig) => {
  const { page } = rig;
  await rig.ready("#chat");
  await order(page, "read my mail");
  await sees(page, "A secret goes into “Password”.");
  /** @type {import("playwright-core").Route[]} */
  const held = [];
  await page.route("**/api/hands/move", (route) => void held.push(route));
  await press(page, "Back");
  await press(page, "Back");
  await until(() => held.length === 2);

  const text = page.getByLabel("Text", { exact: true });
  await text.fill("ann");
  await text.press("Enter");
  await until(() => held.length === 3);
  await text.fill("anna");
  await held[2].fulfill({ json: {} });
  await page.locator(".hands [aria-busy]").waitFor({ state: "detached" });
  assert.equal(await text.inputValue(), "anna");

  // Coming back to the tab reconnects, which draws the controls anew and so writes their hint.
  await page.locator(".entry small").evaluate((hint) => hint.replaceChildren());
  await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  await sees(page, "A secret goes into");
  assert.ok(await text.evaluate((field) => field === document.activeElement));
});
