// Where a message is typed. Its looks are in pages/chat.css.

import { h } from "./dom.js";
import { keepDraft } from "./drafts.js";
import { busy, iconButton } from "./ui.js";
import { t } from "./words.js";

const SECRET = /^\s*[/／]?(secret|密码)/i;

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
  /** What was entered and has not arrived yet. It leaves in order. @type {string[]} */
  const waiting = [];
  async function sendWaiting() {
    try {
      for (; waiting.length; waiting.shift()) await send(waiting[0]);
    } catch (error) {
      // The later ones may depend on the one that failed, so all come back.
      const unsent = [...waiting.splice(0), input.value].filter(Boolean);
      // Among other lines, a secret would be sent as part of an order.
      input.value = unsent.filter((text) => unsent.length === 1 || !SECRET.test(text)).join("\n");
      throw error;
    } finally {
      input.dispatchEvent(new Event("input"));
    }
  }
  function submit() {
    if (!input.value.trim()) return;
    waiting.push(input.value);
    input.value = "";
    fit();
    // It does nothing while busy: the run under way takes this one too.
    busy(go, sendWaiting);
  }
  const go = iconButton("send", t("Send", "发送"), submit, "primary");
  go.onclick = submit;
  // The keyboard stays up.
  go.onmousedown = (event) => event.preventDefault();
  input.addEventListener("input", () => {
    const mayBeSecret = SECRET.test(input.value) || document.querySelector(".handed-over");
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
    submit();
  };
  return h("div", { class: "composer" }, input, extra?.(input), go);
}
