// Codes and links that leave this page by copy or camera.

import { drawing, h } from "./dom.js";
import { iconButton, toast } from "./ui.js";
import { t } from "./words.js";

/** @typedef {{ size: number, path: string }} Qr */

/** @param {Qr} code @param {string} label */
export const qr = (code, label) =>
  h("div", { role: "img", "aria-label": label }, drawing("qr", code.size, code.path));

/** @param {string} text @param {string} [kind] */
export function copyable(text, kind = "") {
  const shown = h("span", {}, text);
  async function copy() {
    getSelection()?.selectAllChildren(shown);
    // Over the LAN the page is not a secure context, and has only the old way.
    if (!document.execCommand("copy")) await navigator.clipboard.writeText(text);
    getSelection()?.removeAllRanges();
    toast(t("Copied", "已复制"));
  }
  return h("div", { class: `copyable ${kind}` }, shown, iconButton("copy", t("Copy", "复制"), copy));
}
