// A stored key is never sent a new way, so a new proxy needs each key again.

import { h } from "./dom.js";
import { field } from "./form.js";
import { actions, button, dialog } from "./ui.js";
import { say, t } from "./words.js";

/** @import { Changes, Settings } from "./settings-form.js" */

/** @param {Settings} settings @param {string} name Such as "model.api_key". */
function keyField(settings, name) {
  const [section, key] = name.split(".");
  const { label, properties } = settings.schema.properties[section];
  const title = `${say(label)} · ${say(properties?.[key].label)}`;
  const entry = field(key, { type: "string", writeOnly: true, label: [title, title] });
  const remove = h("input", { type: "checkbox" });
  remove.onchange = () => {
    entry.input.disabled = remove.checked;
    entry.blame();
  };
  entry.node.append(h("label", { class: "check" }, remove, t("Remove this key", "删除这个密钥")));
  const value = () => (remove.checked ? "" : entry.input.value.trim() || null);
  return { section, key, entry, value };
}

/**
 * Gives null unless each key was entered again, or removed on purpose.
 * @param {Settings} settings
 * @param {string[]} names
 * @returns {Promise<Changes | null>}
 */
export function askForKeys(settings, names) {
  const fields = names.map((name) => keyField(settings, name));
  /** @type {Changes | null} */
  let changes = null;
  function save() {
    const missing = fields.filter(({ value }) => value() === null);
    for (const { entry } of missing.reverse())
      entry.blame(t("Enter this key again, or choose to remove it.", "请重新输入这个密钥，或选择删除它。"));
    if (missing.length) return;
    changes = {};
    for (const { section, key, value } of fields) (changes[section] ??= {})[key] = value();
    sheet.close();
  }
  const why = t(
    "Stored keys are never sent a new way. Nothing is saved until each is entered again or removed.",
    "已保存的密钥不会经由新的线路发送。每个密钥都重新输入或删除之后，才会保存。",
  );
  const sheet = dialog(
    t("Enter your keys again", "重新输入密钥"),
    h("p", { class: "muted" }, why),
    fields.map(({ entry }) => entry.node),
    actions(button(t("Save", "保存"), save, { kind: "primary" })),
  );
  return new Promise((settle) => sheet.addEventListener("close", () => settle(changes)));
}
