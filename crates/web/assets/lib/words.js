// Every text is written in both languages, where it is used.

import { lang } from "./prefs.js";

/** @typedef {readonly string[] | { en: string, zh: string }} Words A schema's pair, or the daemon's. */

/** @param {string} en @param {string} zh */
export const t = (en, zh) => (lang() === "zh" ? zh : en);

/** @param {Words | null | undefined} words */
export const say = (words) => (!words ? "" : "en" in words ? t(words.en, words.zh) : t(words[0], words[1]));

const locale = () => (navigator.language.startsWith(lang()) ? navigator.language : lang());

/** @param {number} number */
export const count = (number) => number.toLocaleString(locale());

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return t(`${ms} ms`, `${ms} 毫秒`);
  if (ms < 60_000) return (ms / 1000).toFixed(1) + t(" s", " 秒");
  const [minutes, seconds] = [Math.floor(ms / 60_000), Math.floor(ms / 1000) % 60];
  return t(`${minutes} min ${seconds} s`, `${minutes} 分 ${seconds} 秒`);
}

/** @param {string} at */
export const time = (at) => new Date(at).toLocaleTimeString(locale(), { timeStyle: "short" });

/** @param {string} at */
export function day(at) {
  const date = new Date(at);
  if (date.toDateString() === new Date().toDateString()) return t("Today", "今天");
  return date.toLocaleDateString(locale(), { weekday: "short", month: "short", day: "numeric" });
}
