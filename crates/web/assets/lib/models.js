// What a model's form has beyond its schema: providers to pick from, and the server's own list.

import { h } from "./dom.js";
import { searchableList } from "./search.js";
import { button, dialog, row } from "./ui.js";
import { say, t } from "./words.js";

/** @import { Field } from "./form.js" */

/** @param {string[]} names @param {Field} target */
function pick(names, target) {
  const rowOf = (/** @type {string} */ title) =>
    row({ title, action: () => (target.set(title), sheet.close()) });
  const sheet = dialog(t("Choose a model", "选择模型"), searchableList(names, rowOf));
}

/**
 * @param {(key: string) => Field | undefined} find
 * @param {import("./settings-form.js").Settings["presets"]} presets
 * @param {() => Promise<string[] | null>} listModels
 */
export function modelHelpers(find, presets, listModels) {
  const [url, key, name] = ["base_url", "api_key", "name"].map(find);
  if (!url || !name) return null;
  if (!name.input.disabled) {
    const choose = () => listModels().then((names) => names && pick(names, name));
    name.line.append(button(t("Choose", "选择"), choose, { kind: "small" }));
  }
  if (!presets.length || url.input.disabled) return null;

  const options = presets.map((preset) => h("option", { value: preset.id }, say(preset.name)));
  const select = h("select", { id: "preset" }, options, h("option", { value: "" }, t("Another", "其他")));
  const keyLink = h(
    "a",
    { class: "button small", target: "_blank", rel: "noreferrer" },
    t("Get a key", "获取密钥"),
  );
  key?.line.append(keyLink);
  const follow = () => {
    // A preset that names a model shares its address with one that does not.
    const here = presets.filter((preset) => preset.base_url === url.input.value.trim());
    const preset = here.find((preset) => preset.model === name.input.value.trim()) ?? here[0];
    select.value = preset?.id ?? "";
    keyLink.hidden = !preset?.key_url;
    keyLink.href = preset?.key_url ?? "";
  };
  select.onchange = () => {
    const preset = presets.find((preset) => preset.id === select.value);
    url.set(preset?.base_url ?? "");
    // One provider's key and model are of no use to another.
    for (const stale of [key, name]) if (stale && !stale.input.disabled) stale.set("");
    if (preset?.model && !name.input.disabled) name.set(preset.model);
    find("provider")?.set("auto");
    follow();
  };
  for (const field of [url, name]) field.input.addEventListener("input", follow);
  follow();
  return h("div", { class: "field" }, h("label", { for: "preset" }, t("Provider", "服务商")), select);
}
