// A question that was asked in another chat.

import { post } from "./api.js";
import { h } from "./dom.js";
import { keepDraft } from "./drafts.js";
import { choiceButtons } from "./messages.js";
import { button } from "./ui.js";
import { t } from "./words.js";

/** @param {{ task: number, lines: string[], choices: import("./messages.js").Choice[] | null, takes_words: boolean }} question */
export function questionCard({ task, lines, choices, takes_words }) {
  /** @param {string} text */
  const answer = (text) => post("/api/answer", { task, text });
  /** @param {string} reply */
  const choose = (reply) => (reply.startsWith("/") ? post("/api/chat", { text: reply }) : answer(reply));
  const label = t("Your answer", "你的回答");
  const input = h("input", { type: "text", "aria-label": label, placeholder: label });
  const draft = keepDraft("answer", { input });
  const send = () => input.value.trim() && answer(input.value).then(draft.discard);
  const go = button(t("Answer", "回答"), send, { kind: "small" });
  const onsubmit = (/** @type {Event} */ event) => (event.preventDefault(), go.click());
  return [
    h("p", {}, lines.join("\n")),
    choices && choiceButtons(choices, choose),
    takes_words && h("form", { onsubmit }, input, go),
  ];
}
