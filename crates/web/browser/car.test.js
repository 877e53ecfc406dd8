import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { installWithCar, LANDSCAPE } from "./car.js";
import { DESKTOP, launch, PHONE, press, sees, until } from "./rig.js";

/** What the browser's microphone hears, over and over: a second of tone, then two of silence. */
function utterance() {
  const samples = Int16Array.from(
    { length: 48_000 },
    (_, at) => (at < 16_000 ? 9000 : 0) * Math.sin(at / 8 + Math.sin(at / 500) * 20),
  );
  const head = Buffer.from("RIFF....WAVEfmt ....................data....");
  [96_036, 16, 0x10001, 16_000, 32_000, 0x100002, 96_000].forEach((value, index) =>
    head.writeUInt32LE(value, [4, 16, 20, 24, 28, 32, 40][index]),
  );
  return Buffer.concat([head, Buffer.from(samples.buffer)]);
}

const folder = mkdtempSync(join(tmpdir(), "tapline-"));
writeFileSync(join(folder, "voice.wav"), utterance());
const browser = await launch(
  "--use-fake-ui-for-media-stream",
  "--use-fake-device-for-media-stream",
  `--use-file-for-fake-audio-capture=${join(folder, "voice.wav")}`,
);
after(() => browser.close().then(() => rmSync(folder, { recursive: true })));

const [DRIVE, TURN] = [".stick.drive", ".stick.turn"];

/**
 * @param {string} name
 * @param {import("playwright-core").BrowserContextOptions} options
 * @param {(rig: Awaited<ReturnType<typeof installWithCar>>) => Promise<void>} body
 */
function scenario(name, options, body) {
  test(name, async (context) => {
    const rig = await installWithCar(browser, options);
    context.after(rig.close);
    await rig.ready("#car");
    await sees(rig.page, "Connected");
    await body(rig);
  });
}

scenario("two thumbs drive, a third finger stops, and leaving stops", LANDSCAPE, async (rig) => {
  await rig.finger(1, DRIVE, 0, 0.4);
  await rig.finger(1, DRIVE, 0, -0.8);
  await rig.gets("forw_100");
  await rig.finger(2, TURN, -0.8);
  await rig.gets("left_100");
  await rig.page.locator(".left.lit").waitFor({ state: "attached" });
  await rig.lift(2);
  await rig.gets("stop_50", "forw_100");
  await rig.finger(2, TURN, 0.8);
  await rig.gets("right_100");
  await rig.finger(3, ".stop-button");
  await rig.gets("stop_50");
  for (const id of [1, 2, 3]) await rig.lift(id);
  await rig.finger(1, DRIVE, 0, 0.8);
  await rig.gets("back_100");
  await rig.page.close();
  await rig.gets("stop_50");
});

scenario("on a slow and lossy link the last word is stop", LANDSCAPE, async (rig) => {
  await rig.tell("lost", "late 300");
  await rig.finger(1, DRIVE, 0, -0.8);
  await rig.gets("forw_100");
  await rig.page.locator(".forward.lit").waitFor({ state: "attached" });
  await rig.tell("late 2000", "lost", "fails");
  await rig.finger(2, TURN, 0.8);
  await rig.finger(3, ".stop-button");
  // The turn is past recall, so the stop overtakes it and then follows it.
  await rig.gets("stop_50", "right_100", "stop_50");
});

scenario("a refused stop is shown, and a crash in mid-move is followed by a stop", LANDSCAPE, async (rig) => {
  await rig.finger(1, DRIVE, 0, -0.8);
  await rig.gets("forw_100");
  await rig.restart("SIGKILL");
  await rig.gets("stop_50");
  await rig.lift(1);
  await sees(rig.page, "Connected");
  await rig.tell(...Array(20).fill("fails"));
  // Just after a restart, a press may be served by the stop that is under way.
  await until(async () => {
    await rig.finger(2, ".stop-button");
    await rig.lift(2);
    return rig.page.getByText("The car refuses to stop").first().isVisible();
  });
});

scenario("an upright phone shows the controller turned", PHONE, async (rig) => {
  await rig.finger(1, DRIVE, 0.8);
  await rig.finger(2, TURN, 0, 0.8);
  await rig.gets("forw_100", "right_100");
});

scenario("keys drive, and the talk button is heard at its release", DESKTOP, async (rig) => {
  const { page } = rig;
  await page.keyboard.down("ArrowLeft");
  await rig.gets("left_100");
  await page.keyboard.up("ArrowLeft");
  await rig.gets("stop_50");

  await rig.tell("hear 钱进");
  await press(page, "Voice details");
  await page.getByRole("button", { name: "Hold to talk" }).hover();
  await page.mouse.down();
  await page.getByRole("button", { name: "Hold to talk", pressed: true }).waitFor();
  await sees(page, /^Speech$/);
  await page.waitForTimeout(4000);
  assert.equal(rig.orders.length, 2);
  await page.mouse.up();
  await rig.gets("forw_100", "stop_50");
  const lasted = rig.orders[3][1] - rig.orders[2][1];
  assert.ok(lasted > 1000, `${lasted} ms`);
  await sees(page, "“钱进”");
  await sees(page, "0.97");
});

scenario("the chat's microphone gives a task", DESKTOP, async (rig) => {
  await rig.tell("hear Switch to the dark theme");
  await rig.page.goto(`${rig.origin}/#chat`);
  await press(rig.page, "Speak");
  await sees(rig.page, "Switch to the dark theme");
  await sees(rig.page, "You will find it under");
});
