import { h } from "./dom.js";
import { badge, row } from "./ui.js";
import { say, t } from "./words.js";

/** @typedef {{ name: string, state: string, account?: string, why?: import("./words.js").Words }} Link */

/** @param {import("../app.js").Page} page @param {string} name */
export function channelName(page, name) {
  /** @type {Record<string, string>} */
  const doors = { terminal: t("Terminal", "终端"), command: t("Command line", "命令行") };
  return say(page.about.labels[name]) || doors[name] || name;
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
export function monogram(page, name) {
  const tile = h("span", { class: "tile monogram", "aria-hidden": "true" }, channelName(page, name)[0]);
  if (COLOURS[name]) tile.style.setProperty("--colour", COLOURS[name]);
  return tile;
}

/**
 * A channel and its state in plain words.
 * @param {import("../app.js").Page} page
 * @param {Link} link
 * @param {string} [href]
 */
export function channelRow(page, { name, state, account, why }, href) {
  /** @type {Record<string, [string, import("./ui.js").Tone]>} */
  const states = {
    connected: [t("Connected", "已连接"), "good"],
    connecting: [t("Connecting", "连接中"), "plain"],
    retrying: [t("Retrying", "重试中"), "warn"],
    stopped: [t("Stopped", "已停止"), "bad"],
  };
  const [text, tone] = states[state];
  const title = [channelName(page, name), " ", badge(text, tone)];
  return row({ start: monogram(page, name), title, detail: account ?? say(why), href });
}
