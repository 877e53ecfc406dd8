// A real daemon on an empty data folder, its fake model and vendors, and headless Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

/** @import { Browser, BrowserContextOptions, Page } from "playwright-core" */

const PATIENCE_MS = 60_000;
export const built = resolve(process.env.CARGO_TARGET_DIR ?? "target", "debug");
export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
export const DESKTOP = { viewport: { width: 1280, height: 800 } };

/** @param {...string} flags */
export function launch(...flags) {
  const executablePath = process.env.CHROMIUM ?? "/usr/bin/chromium";
  // No name resolves, so the browser reaches nothing but the daemon.
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ...flags,
  ];
  return chromium.launch({ executablePath, args, timeout: PATIENCE_MS });
}

/** @param {import("node:stream").Readable} output @param {RegExp} pattern */
async function printed(output, pattern) {
  for await (const line of createInterface(output)) {
    const found = line.match(pattern);
    if (found) return (output.resume(), found[0]);
  }
  throw new Error(`the process ended without printing ${pattern}`);
}

/**
 * @param {Browser} browser
 * @param {BrowserContextOptions} options
 * @param {Record<string, string>} [environment]
 */
export async function install(browser, options, environment = {}) {
  const home = mkdtempSync(join(tmpdir(), "tapline-"));
  const env = { HOME: home, TAPLINE_CONSOLE__PORT: "0", TAPLINE_LOG: "error", ...environment };
  const fakes = spawn(join(built, "examples/console_fakes"), { stdio: ["pipe", "pipe", "inherit"] });
  const run = () =>
    spawn(join(built, "tapline"), ["run"], { cwd: home, env, stdio: ["ignore", "pipe", "inherit"] });
  let daemon = run();
  /** @param {NodeJS.Signals} [signal] */
  const stop = (signal) => (daemon.kill(signal), once(daemon, "exit"));
  /** @type {Record<"model" | "telegram" | "wechat" | "cloud", Record<string, string>>} */
  const settings = JSON.parse(await printed(fakes.stdout, /^{.*/));
  const link = await printed(daemon.stdout, /http:\S+/);
  const context = await browser.newContext({ locale: "en-GB", reducedMotion: "reduce", ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(`${error.stack}`));
  page.on("dialog", (dialog) => (faults.push(`a script ran: ${dialog.message()}`), dialog.dismiss()));
  page.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));

  let token = "";

  const rig = {
    page,
    /**
     * Calls the console as a program would. With a body, it is a POST.
     * @param {string} path @param {unknown} [body] @param {string} [method]
     * @returns {Promise<any>}
     */
    async api(path, body, method = body ? "POST" : "GET") {
      token ||= rig.command("console", "--token");
      const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
      const response = await fetch(rig.origin + path, { method, headers, body: JSON.stringify(body) });
      const text = await response.text();
      assert.ok(response.ok, text);
      return text && JSON.parse(text);
    },
    /** Sets Telegram up, with these owners listed. @param {...string} owners @returns {Promise<unknown>} */
    connectTelegram: (...owners) => rig.api("/api/settings", { telegram: { ...settings.telegram, owners } }),
    /** Changes the page, and waits for the new one. @param {string} hash */
    async open(hash) {
      await page.evaluate(() => document.querySelector(".page")?.remove());
      await page.goto(`${rig.origin}/${hash}`);
      await page.locator(".page").waitFor();
    },
    /** A second tab of the same browser. @param {string} hash */
    async tab(hash) {
      const tab = await context.newPage();
      tab.on("pageerror", (error) => faults.push(`${error.stack}`));
      await tab.goto(`${rig.origin}/${hash}`);
      return tab;
    },
    link,
    settings,
    origin: new URL(link).origin,
    configFile: join(home, ".local/share/tapline/channels.toml"),
    /** @param {...string} args */
    command: (...args) =>
      execFileSync(join(built, "tapline"), args, { cwd: home, env, encoding: "utf8", stdio: "pipe" }).trim(),
    /** A Telegram user writes to the bot, or see console_fakes.rs. @param {string} text */
    text: (text) => fakes.stdin.write(`${text}\n`),
    /** Signs in with the model set, and opens a page. @param {string} hash */
    async ready(hash) {
      await rig.api("/api/settings", { model: settings.model });
      await page.goto(hash.startsWith("#") ? link + hash : link);
      await page.locator(".page").waitFor();
      if (!hash.startsWith("#")) await page.goto(`${rig.origin}/${hash}`);
    },
    /** On the same port, so that the browser stays signed in. @param {NodeJS.Signals} [signal] */
    async restart(signal) {
      await stop(signal);
      env.TAPLINE_CONSOLE__PORT = new URL(rig.origin).port;
      daemon = run();
      await printed(daemon.stdout, /http:\S+/);
    },
    async close() {
      await context.close();
      fakes.kill();
      await stop();
      rmSync(home, { recursive: true });
      assert.deepEqual(faults, []);
    },
  };
  return rig;
}

/** @param {Page} page @param {string} name */
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** @param {Page} page @param {string | RegExp} text */
export const sees = (page, text) => page.getByText(text).filter({ visible: true }).first().waitFor();

/** @param {Page} page @param {string} text */
export async function order(page, text) {
  await page.locator(".composer textarea").fill(text);
  await page.keyboard.press("Enter");
}

/** Presses a button of the topmost dialog. @param {Page} page @param {string} name */
export const answer = (page, name) =>
  page.getByRole("dialog").last().getByRole("button", { name, exact: true }).click();

/** Waits for something that no page shows. @param {() => unknown} holds */
export async function until(holds) {
  for (const deadline = Date.now() + PATIENCE_MS; !(await holds()); await sleep(200))
    assert.ok(Date.now() < deadline, `never true: ${holds}`);
}
