import { activity } from "../lib/activity.js";
import { get, post } from "../lib/api.js";
import { composer } from "../lib/composer.js";
import { fill, h } from "../lib/dom.js";
import { coalesced } from "../lib/live.js";
import { bubble } from "../lib/messages.js";
import { mirror } from "../lib/mirror.js";
import { button, dialog, empty, iconButton } from "../lib/ui.js";
import { microphoneButton } from "../lib/voice.js";
import { day, t } from "../lib/words.js";

/** @import { Page } from "../app.js" */
/** @import { Message } from "../lib/messages.js" */

/** @param {string} text */
const send = (text) => post("/api/chat", { text });

/** @param {Page} page */
function examples(page) {
  const orders = [
    t("Open Settings", "打开设置"),
    t("What is on screen?", "屏幕上有什么"),
    t("Screenshot", "截图"),
    t("Go home", "回到桌面"),
  ];
  return h(
    "div",
    { class: "examples" },
    page.about.demo &&
      button(t("Watch the demo", "观看演示"), () => send("/demo"), { kind: "small", icon: "play" }),
    orders.map((order) => button(order, () => send(order), { kind: "small chip" })),
  );
}

/** @param {Page} page */
function conversation(page) {
  const log = h("div", { class: "log", role: "log" });
  const hello = empty(
    "chat",
    t("What shall your phone do?", "想让手机做点什么？"),
    h(
      "p",
      { class: "muted" },
      t("Say it in your own words, or try an example below.", "用自己的话告诉它，或者试试下面的例子。"),
    ),
  );
  const shown = new Set();
  /** @type {import("../lib/messages.js").Choice[]} */
  const offered = [];
  /** Each question's buttons, with one of their replies. @type {Map<HTMLFieldSetElement, string>} */
  const questions = new Map();
  const enableOpenQuestions = coalesced(async () => {
    if (!questions.size) return;
    const open = await get("/api/open-replies");
    for (const [buttons, reply] of questions) buttons.disabled = !open.includes(reply);
  });
  page.follow(enableOpenQuestions, "question_closed", "ended");
  let lastDay = "";

  /** @param {Message} message */
  function add(message) {
    if (shown.has(message.id)) return;
    shown.add(message.id);
    hello.remove();
    if (lastDay !== day(message.at))
      log.append(h("small", { class: "centred" }, (lastDay = day(message.at))));
    const chosen = message.from_owner && offered.find((choice) => choice.reply === message.pieces[0].text);
    const choices = message.pieces.find(({ kind }) => kind === "choices")?.choices ?? [];
    offered.push(...choices);
    const added = bubble(
      chosen ? { ...message, pieces: [{ kind: "text", text: chosen.label }] } : message,
      send,
      page.signal,
    );
    log.append(added);
    const buttons = added.querySelector("fieldset");
    if (buttons && !message.lasting_choices) {
      buttons.disabled = true;
      questions.set(buttons, choices[0].reply);
      enableOpenQuestions();
    }
    if (message.from_owner) log.parentElement?.scrollTo(0, 0);
  }

  /** News that comes while the history is being read waits for it. @type {Message[] | null} */
  let held = null;
  const load = coalesced(async () => {
    held = [];
    const history = await get("/api/chat").catch(() => []);
    [...history, ...held].forEach(add);
    held = null;
    if (!shown.size) fill(log, hello);
  });
  page.on("chat", (message) => (held ? held.push(message) : add(message)));
  page.on("connected", load);
  page.on("erased", page.redraw);
  return load().then(() => log);
}

/** @param {Page} page */
export default async function chat(page) {
  const screen = mirror(page);
  const side = h("aside", {}, screen);
  const label = t("The phone's screen", "手机屏幕");
  const peek = () => dialog(label, screen).addEventListener("close", () => fill(side, screen));
  page.actions(iconButton("phone", label, peek, "quiet peek"));
  const history = h("div", { class: "scroller", tabindex: 0 }, await conversation(page));
  const input = composer("chat", t("Tell your phone what to do", "想让手机做什么？"), send, (field) =>
    microphoneButton(field, page.signal),
  );
  const dock = h("div", { class: "dock" }, examples(page), input);
  return [h("div", { class: "talk" }, history, activity(page, peek), dock), side];
}
