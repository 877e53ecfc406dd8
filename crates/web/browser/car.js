// A daemon with a fake car and speech service, and fingers on its controller.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { built, install } from "./rig.js";

export const LANDSCAPE = { viewport: { width: 800, height: 360 }, hasTouch: true, isMobile: true };

/**
 * @param {import("playwright-core").Browser} browser
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function installWithCar(browser, options) {
  const fakes = spawn(join(built, "examples/car_fakes"), { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(fakes.stdout);
  const line = async () => (await once(lines, "line", { signal: AbortSignal.timeout(60_000) }))[0];
  const { car, speech } = JSON.parse(await line());
  /** @type {[string, number][]} */
  const orders = [];
  lines.on("line", (text) => text === "ok" || orders.push([text.split(" ")[0], Number(text.split(" ")[1])]));
  const rig = await install(browser, options, {
    TAPLINE_CAR__URL: car.url,
    TAPLINE_SPEECH__BASE_URL: speech.base_url,
    TAPLINE_SPEECH__API_KEY: speech.api_key,
  });
  const { page } = rig;
  const touch = await page.context().newCDPSession(page);
  /** @type {Map<number, { id: number, x: number, y: number }>} */
  const fingers = new Map();
  let checked = 0;

  return {
    ...rig,
    orders,
    /** @param {...string} commands */
    async tell(...commands) {
      for (const command of commands) {
        fakes.stdin.write(`${command}\n`);
        while ((await line()) !== "ok");
      }
    },
    /** Waits for just these orders since the last call. @param {...string} wanted */
    async gets(...wanted) {
      while (orders.length < checked + wanted.length) await line();
      const got = orders.slice(checked, (checked += wanted.length));
      assert.deepEqual(
        got.map(([order]) => order),
        wanted,
      );
    },
    /**
     * Puts a finger on an element, or moves it there; `right` and `down` are shares of its radius.
     * @param {number} id @param {string} selector
     */
    async finger(id, selector, right = 0, down = 0) {
      const box = await page.locator(selector).boundingBox();
      assert.ok(box);
      const type = fingers.has(id) ? "touchMove" : "touchStart";
      fingers.set(id, {
        id,
        x: box.x + (box.width * (1 + right)) / 2,
        y: box.y + (box.height * (1 + down)) / 2,
      });
      await touch.send("Input.dispatchTouchEvent", { type, touchPoints: [...fingers.values()] });
    },
    /** @param {number} id */
    async lift(id) {
      const finger = fingers.get(id);
      assert.ok(finger && fingers.delete(id));
      await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [finger] });
    },
    async close() {
      await rig.close();
      fakes.kill();
    },
  };
}
