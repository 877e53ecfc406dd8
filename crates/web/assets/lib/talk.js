// The car's push-to-talk button, and the panel that shows what was made of the sound.

import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { listen } from "./voice.js";
import { t } from "./words.js";

/** @import { News } from "./voice.js" */

/** @param {string} name @param {number} value From 0 to 1. */
function gauge(name, value) {
  const bar = h("i");
  bar.style.setProperty("--value", `${value}`);
  return h("div", { class: "gauge" }, h("span", {}, name), bar, h("b", {}, value.toFixed(2)));
}

/**
 * @param {Record<string, string>} names Of the directions.
 * @param {(text: string, tone?: string) => void} caption
 * @param {AbortSignal} signal
 */
export function pushToTalk(names, caption, signal) {
  const label = t("Hold to talk", "按住说话");
  const button = h(
    "button",
    { type: "button", class: "talk-button", "aria-pressed": "false" },
    icon("mic"),
    label,
  );
  const [activity, words, scores] = [h("div"), h("p"), h("div")];
  /** @param {Pick<News, "loudness" | "speaking">} level */
  const showLevel = ({ loudness, speaking }) =>
    fill(activity, gauge(speaking ? t("Speech", "有语音") : t("Quiet", "安静"), loudness));
  /** @param {News["scores"]} all */
  const showScores = (all) =>
    fill(
      scores,
      all.map(([direction, score]) => gauge(names[direction], score)),
    );
  showLevel({ loudness: 0, speaking: false });
  showScores(Object.keys(names).map((direction) => [direction, 0]));
  fill(words, t("Nothing heard yet", "还没有识别结果"));

  /** @param {News} news */
  function show(news) {
    if (news.kind === "level") showLevel(news);
    if (news.kind === "open") caption(t("Listening…", "正在聆听…"));
    if (news.kind === "partial") caption(news.text);
    if (news.kind === "recognising") caption(t("Recognising…", "正在识别…"));
    if (news.kind === "failed") caption(news.text, "bad");
    if (news.kind === "partial" || news.kind === "heard") fill(words, `“${news.text}”`);
    if (news.kind !== "heard") return;
    showScores(news.scores);
    caption(news.verdict, news.direction ? "good" : "warn");
  }
  /** @type {(() => void) | undefined} */
  let release;
  let utterance = new AbortController();
  signal.addEventListener("abort", () => utterance.abort());
  /** @param {boolean} held */
  function hold(held) {
    if (held === !!release) return;
    button.setAttribute("aria-pressed", `${held}`);
    release?.();
    release = undefined;
    if (!held) return;
    // What is said now replaces what is still being recognised.
    utterance.abort();
    release = listen("car", show, (utterance = new AbortController()).signal);
  }
  button.onpointerdown = (event) => (button.setPointerCapture(event.pointerId), hold(true));
  button.onlostpointercapture = button.onblur = () => hold(false);
  button.onkeydown = button.onkeyup = (event) =>
    void (event.key === "Enter" && hold(event.type === "keydown"));
  return { button, panel: h("div", { class: "insight", hidden: true }, activity, words, scores) };
}
