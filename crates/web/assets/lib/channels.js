import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { badge, list, row } from "./ui.js";
import { say, t } from "./words.js";

/** @typedef {{ name: string, state: string, account?: string, why?: import("./words.js").Words }} Link */

/** @param {import("../app.js").Page} page @param {string} name */
export function channelName(page, name) {
  /** @type {Record<string, string>} */
  const local = { terminal: t("Terminal", "终端"), command: t("Command line", "命令行") };
  return say(page.about.labels[name]) || local[name] || name;
}

/** @type {Record<string, string>} */
const COLOURS = {
  telegram: "#1c8fcb",
  discord: "#5865f2",
  feishu: "#2f62e0",
  dingtalk: "#0a7ff0",
  qq: "#d9453c",
  wechat: "#0a9e50",
};

/** A channel's initial on its colour. @param {import("../app.js").Page} page @param {string} name */
function monogram(page, name) {
  const tile = h("span", { class: "tile monogram", "aria-hidden": "true" }, channelName(page, name)[0]);
  if (COLOURS[name]) tile.style.setProperty("--colour", COLOURS[name]);
  return tile;
}

/** @param {Link} link */
function stateBadge({ state }) {
  /** @type {Record<string, [string, import("./ui.js").Tone]>} */
  const states = {
    connected: [t("Connected", "已连接"), "good"],
    connecting: [t("Connecting", "连接中"), "plain"],
    retrying: [t("Retrying", "重试中"), "warn"],
    stopped: [t("Stopped", "已停止"), "bad"],
  };
  return badge(...states[state]);
}

/**
 * A channel and its state in plain words.
 * @param {import("../app.js").Page} page
 * @param {Link} link
 * @param {string} [href]
 */
export function channelRow(page, link, href) {
  const title = [channelName(page, link.name), " ", stateBadge(link)];
  return row({ start: monogram(page, link.name), title, detail: link.account ?? say(link.why), href });
}

/**
 * Channels to choose from. Those that are set up show their state, live.
 * @param {import("../app.js").Page} page
 * @param {string[]} names
 * @param {string} parent The address under which each has its form.
 */
export async function channelList(page, names, parent) {
  const rows = list();
  async function draw() {
    /** @type {Link[]} */
    const running = (await get("/api/status")).channels;
    /** @param {string} name */
    const rowOf = (name) => {
      const link = running.find((link) => link.name === name);
      const href = `${parent}/${name}`;
      return link
        ? channelRow(page, link, href)
        : row({ start: monogram(page, name), title: channelName(page, name), href });
    };
    fill(rows, names.map(rowOf));
  }
  await page.follow(draw, "status");
  return rows;
}
