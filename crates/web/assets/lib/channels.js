import { badge, row } from "./ui.js";
import { say, t } from "./words.js";

/** @typedef {{ name: string, state: string, account?: string, why?: import("./words.js").Words }} Link */

/** @param {import("../app.js").Page} page @param {string} name */
export function channelName(page, name) {
  /** @type {Record<string, string>} */
  const doors = { terminal: t("Terminal", "终端"), command: t("Command line", "命令行") };
  return say(page.about.labels[name]) || doors[name] || name;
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
  return row({ icon: "chat", tone, title, detail: account ?? say(why), href });
}
