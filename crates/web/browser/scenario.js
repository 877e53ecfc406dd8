// One browser for a file of tests, and a new installation for each of them.

import { after, test } from "node:test";
import { install, launch } from "./rig.js";

export const browser = await launch();
after(() => browser.close());

/**
 * @param {string} name
 * @param {import("playwright-core").BrowserContextOptions} options
 * @param {(rig: Awaited<ReturnType<typeof install>>) => Promise<void>} body
 * @param {Record<string, string>} [environment]
 */
export function scenario(name, options, body, environment) {
  test(name, async (context) => {
    const rig = await install(browser, options, environment);
    context.after(rig.close);
    await body(rig);
  });
}
