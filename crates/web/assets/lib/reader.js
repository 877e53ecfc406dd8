// The text reader's state, with the offer to download it.

import { get, post } from "./api.js";
import { fill, h } from "./dom.js";
import { badge, button, list, note, row } from "./ui.js";
import { say, t } from "./words.js";

/** @param {string} state @param {number} percent */
function offer(state, percent) {
  const title = t("Text reader", "文字识别");
  if (state === "downloading") {
    const detail = t(`Downloading: ${percent}%. You need not wait`, `正在下载：${percent}%，无需等待`);
    const bar = h("progress", { max: 100, value: percent, "aria-label": title });
    return row({ icon: "eye", title, detail, end: bar });
  }
  const detail = t("For WeChat and other apps that hide their text", "用于微信等不提供界面内容的应用");
  const download = () => post("/api/reader");
  const end =
    state === "ready"
      ? badge(t("Ready", "已就绪"), "good")
      : button(t("Get it (31 MB)", "下载（31 MB）"), download, { kind: "small" });
  return row({ icon: "eye", title, detail, end });
}

/** @param {import("../app.js").Page} page */
export async function readerOffer(page) {
  const shown = h("div");
  const fault = h("div", { class: "outcome" });
  async function draw() {
    const { state, percent } = await get("/api/reader");
    fill(shown, state !== "off" && list(offer(state, percent)));
  }
  page.on("reader", (why) => fill(fault, why && note("bad", say(why))));
  await page.follow(draw, "reader");
  return h("div", { class: "stack" }, shown, fault);
}
