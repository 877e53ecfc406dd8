// Dialogs that ask before something is done.

import { h } from "./dom.js";
import { actions, button, dialog } from "./ui.js";
import { t } from "./words.js";

/** @import { Child } from "./dom.js" */

/**
 * A dialog of buttons. It gives the value of the one that was pressed, or "" if it was closed.
 * @param {string} title
 * @param {Child} content
 * @param {{ value: string, label: string, kind?: string }[]} choices
 * @returns {Promise<string>}
 */
export function choose(title, content, choices) {
  const buttons = choices.map(({ value, label, kind }) =>
    button(label, () => element.close(value), { kind }),
  );
  const element = dialog(title, content, actions(buttons));
  return new Promise((settle) => element.addEventListener("close", () => settle(element.returnValue)));
}

/**
 * @param {string} title
 * @param {Child} text
 * @param {string} yes The label of the button that agrees.
 */
export async function confirm(title, text, yes, kind = "danger") {
  const choices = [
    { value: "", label: t("Cancel", "取消") },
    { value: "yes", label: yes, kind },
  ];
  return (await choose(title, h("div", { class: "muted prose" }, text), choices)) === "yes";
}

/**
 * The question before anything of the owner's is erased.
 * @param {string} title
 * @param {{ goes: (string | false)[], stays: (string | false)[] }} effects
 * @param {string} yes
 */
export function confirmRemoval(title, { goes, stays }, yes) {
  /** @param {string} heading @param {(string | false)[]} items */
  const part = (heading, items) =>
    items.some(Boolean) &&
    h(
      "div",
      {},
      h("b", {}, heading),
      h(
        "ul",
        {},
        items.map((item) => item && h("li", {}, item)),
      ),
    );
  const effects = [part(t("What goes", "将删除"), goes), part(t("What stays", "将保留"), stays)];
  return confirm(title, h("div", { class: "effects stack" }, effects), yes);
}
