// Where a message is typed. Its looks are in pages/chat.css.

import { h } from "./dom.js";
import { keepDraft } from "./drafts.js";
import { iconButton } from "./ui.js";
import { t } from "./words.js";

/**
 * @param {string} name Of its draft.
 * @param {string} label
 * @param {(text: string) => Promise<unknown>} send
 * @param {(input: HTMLTextAreaElement) => HTMLElement} [extra] Makes a button to stand before Send.
 */
export function composer(name, label, send, extra) {
  const input = h("textarea", { rows: 1, placeholder: label, "aria-label": label, enterkeyhint: "send" });
  const fit = () => {
    input.style.height = "";
    input.style.height = `${input.scrollHeight}px`;
  };
  async function submit() {
    const text = input.value;
    if (!text.trim()) return;
    input.value = "";
    try {
      await send(text);
    } catch (error) {
      input.value = text + input.value;
      throw error;
    } finally {
      input.dispatchEvent(new Event("input"));
    }
  }
  const go = iconButton("send", t("Send", "发送"), submit, "primary");
  // The keyboard stays up.
  go.onmousedown = (event) => event.preventDefault();
  input.addEventListener("input", () => {
    const mayBeSecret =
      /^\s*[/／]?(secret|密码)/i.test(input.value) || document.querySelector(".handed-over");
    input.toggleAttribute("data-secret", !!mayBeSecret);
  });
  keepDraft(name, { text: input });
  input.oninput = fit;
  // By then it is in the document.
  if (input.value) setTimeout(fit);
  input.onkeydown = (event) => {
    // Enter also ends a word in an input method.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    go.click();
  };
  return h("div", { class: "composer" }, input, extra?.(input), go);
}
