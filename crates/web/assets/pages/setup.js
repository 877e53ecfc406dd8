// The first run: a model, a chat, an owner.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { lang, setPref } from "../lib/prefs.js";
import { button, card, empty, list, row } from "../lib/ui.js";
import { say, t } from "../lib/words.js";

/** @import { Page } from "../app.js" */

/** @param {string} step */
const go = (step) => void (location.hash = step);

function finish() {
  setPref("setup", "seen");
  go("chat");
}

/** @param {Page} page */
function welcome(page) {
  const other = lang() === "zh" ? ["en", "English"] : ["zh", "中文"];
  const translate = () => (setPref("language", other[0]), page.redraw());
  return [
    h("header", { class: "end" }, button(other[1], translate, { kind: "quiet small", icon: "globe" })),
    h(
      "div",
      { class: "hello" },
      h("img", { src: "/icon.svg", alt: "" }),
      h("h1", {}, t("Text your phone. It does the rest.", "发条消息，手机替你办好")),
      h("p", { class: "muted" }, t("Three steps, about three minutes.", "只需三步，大约三分钟。")),
    ),
    list(
      row({
        icon: "spark",
        title: t("Choose a model", "选择模型"),
        detail: t("It reads the screen and decides what to tap", "由它阅读屏幕，决定怎么操作"),
      }),
      row({
        icon: "chat",
        title: t("Connect a chat app", "连接聊天应用"),
        detail: t("Give orders from wherever you are", "人在哪里都能下指令"),
      }),
      row({
        icon: "shield",
        title: t("Pair with your bot", "与机器人配对"),
        detail: t("It obeys you and nobody else", "它只听你一个人的"),
      }),
    ),
    button(t("Get started", "开始设置"), () => go("setup/model"), { kind: "primary" }),
    button(t("Look around first", "先随便看看"), finish, { kind: "quiet" }),
  ];
}

/**
 * @param {number} number
 * @param {{ back: string, skip?: () => void, title: string, lead?: string }} parts
 * @param {...import("../lib/dom.js").Child} content
 */
function step(number, { back, skip, title, lead }, ...content) {
  const label = t(`Step ${number} of 3`, `第 ${number} 步，共 3 步`);
  const marks = [1, 2, 3].map((mark) => h("i", { class: mark <= number && "reached" }));
  return [
    h(
      "header",
      {},
      h(
        "a",
        { class: "button round quiet", href: `#${back}`, "aria-label": t("Back", "返回") },
        icon("back"),
      ),
      h("div", { class: "progress", role: "img", "aria-label": label }, marks),
      skip ? button(t("Skip", "跳过"), skip, { kind: "quiet small" }) : h("span"),
    ),
    h("div", { class: "intro" }, h("h1", { tabindex: -1 }, title), lead && h("p", { class: "muted" }, lead)),
    h("div", { class: "stack" }, ...content),
  ];
}

/** @param {Page} page */
const done = async (page) => [
  empty(
    "check",
    t("You are all set", "设置完成"),
    h(
      "p",
      { class: "muted", role: "status" },
      t(
        "Your bot now obeys you. Text it, or give it an order here.",
        "机器人现在听你的了。给它发消息，或者直接在这里下指令。",
      ),
    ),
  ),
  await (await import("../lib/reader.js")).readerOffer(page),
  button(t("Start chatting", "开始对话"), finish, { kind: "primary" }),
];

/** @param {Page} page */
async function pair(page) {
  const { pairing } = await import("../lib/pairing.js");
  const paired = () => go("setup/done");
  const parts = { back: "setup/channel", skip: finish, title: t("Pair with your bot", "与机器人配对") };
  return step(3, parts, card(await pairing(page, page.signal, paired)));
}

/** @param {Page} page */
async function content(page) {
  const [stage, channel] = page.args;
  if (!stage) return welcome(page);
  if (stage === "pair") return pair(page);
  if (stage === "done") return done(page);
  /** @type {import("../lib/settings-form.js").Settings} */
  const settings = await get("/api/settings");
  // Not at the top, so that the welcome page loads without them.
  const { settingsForm } = await import("../lib/settings-form.js");
  const { channelList } = await import("../lib/channels.js");
  const saveLabel = t("Continue", "继续");
  if (stage === "model") {
    const next = () => go("setup/channel");
    const lead = t("Without one, only simple orders work.", "不设置模型时，只能执行简单指令。");
    const form = settingsForm(page, settings, "model", {
      saveLabel,
      brief: true,
      needs: "name",
      saved: next,
    });
    return step(1, { back: "setup", skip: next, title: t("Choose a model", "选择模型"), lead }, form);
  }
  const sections = settings.schema.properties;
  if (settings.channels.includes(channel)) {
    const needs = Object.keys(sections[channel].properties ?? {})[0];
    // Nobody pairs with a cloud server.
    const saved = () => (channel === "cloud" ? finish() : go("setup/pair"));
    const scanned = (/** @type {boolean} */ owned) => go(owned ? "setup/done" : "setup/pair");
    const form = settingsForm(page, settings, channel, { saveLabel, needs, saved, scanned });
    return step(2, { back: "setup/channel", skip: finish, title: say(sections[channel].label) }, form);
  }
  const withOwners = settings.channels.filter((name) => sections[name].properties?.owners);
  const lead = t("You can add more later.", "先选最常用的一个，以后还可以添加。");
  return step(
    2,
    { back: "setup/model", skip: finish, title: t("Connect a chat app", "连接聊天应用"), lead },
    await channelList(page, withOwners, "#setup/channel"),
  );
}

/** @param {Page} page */
export default async (page) => h("div", { class: "setup stack" }, ...(await content(page)));
