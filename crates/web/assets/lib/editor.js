// One section of the settings, with its steps, its Test and its Save.

import { post, Refusal } from "./api.js";
import { fill, h } from "./dom.js";
import { field, form, takes } from "./form.js";
import { modelHelpers } from "./models.js";
import { scan } from "./scan.js";
import { actions, busy, button, card, dialog, fold, note } from "./ui.js";
import { say, t } from "./words.js";

/** @import { Schema } from "./form.js" */

/**
 * What `/api/settings` gives.
 * @typedef {object} Settings
 * @property {{ properties: Record<string, Schema> }} schema
 * @property {Record<string, Record<string, any>>} values
 * @property {Record<string, string>} fixed
 * @property {string[]} channels
 * @property {number} port
 * @property {{ name: string[], base_url: string, key_url: string | null }[]} presets
 */

/** @typedef {Record<string, Record<string, unknown>>} Changes */
/** @typedef {{ port: number, sign_in: string | null }} Saved With a link if this browser must sign in again. */

/**
 * Asks for other sections' keys, which a new proxy would carry.
 * @param {Settings} settings
 * @param {string[]} names
 * @returns {Promise<Changes | null>}
 */
function askForKeys(settings, names) {
  /** @type {Changes} */
  const keys = {};
  const fields = names.map((name) => {
    const [section, key] = name.split(".");
    const { label, properties } = settings.schema.properties[section];
    const title = `${say(label)} · ${say(properties?.[key].label)}`;
    const asked = field(key, { type: "string", writeOnly: true, label: [title, title] });
    (keys[section] ??= {})[key] = "";
    asked.input.onchange = () => (keys[section][key] = asked.read());
    return asked.node;
  });
  const why = t(
    "Stored keys are never sent a new way. Enter each again; one left empty is removed.",
    "已保存的密钥不会经由新的线路发送。请逐一重新输入，留空的将被删除。",
  );
  const go = button(t("Save", "保存"), () => sheet.close("yes"), { kind: "primary" });
  const sheet = dialog(
    t("Enter your keys again", "重新输入密钥"),
    h("p", { class: "muted" }, why),
    fields,
    go,
  );
  return new Promise((settle) =>
    sheet.addEventListener("close", () => settle(sheet.returnValue ? keys : null)),
  );
}

/**
 * @param {Settings} settings
 * @param {string} name
 * @param {{ saveLabel?: string, needs?: string, brief?: boolean, running?: boolean, saved: (answer: Saved) => unknown, scanned?: (owned: boolean) => unknown }} options
 * `needs` is a key that may not be left empty. `brief` folds its choices away, and `running` its steps.
 */
export function editor(settings, name, { saveLabel, needs, brief, running, saved, scanned }) {
  const schema = settings.schema.properties[name];
  const isChannel = settings.channels.includes(name);
  const fields = form(schema, settings.values[name], {
    fixedBy: (key) => settings.fixed[`${name}.${key}`],
    folded: (one) => (isChannel && takes(one, "array")) || !!(brief && one.enum),
  });
  const outcome = h("div", { class: "outcome", "aria-live": "polite" });
  /** @param {Node} news */
  const tell = (news) => fill(outcome, news).scrollIntoView({ block: "nearest" });

  /**
   * Posts the form. A refusal is shown where it belongs, and gives null.
   * @param {string} path
   * @param {Changes} [more]
   * @returns {Promise<any>}
   */
  async function send(path, more = {}) {
    fill(outcome);
    try {
      return await post(path, { ...more, [name]: { ...fields.changes(), ...more[name] } });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const [section, key] = error.details.field?.split(".") ?? [];
      const own = section === name ? fields.find(key) : undefined;
      if (error.details.code !== "needs_keys") {
        if (own) own.blame(error.message.replaceAll(`\`${name}.${key}\``, say(own.schema.label)));
        else tell(note("bad", error.message));
      } else if (own) {
        own.blame(t("The address has changed, so enter this again.", "地址已更改，请重新输入。"));
      } else {
        const keys = await askForKeys(settings, error.details.fields);
        if (keys) return send(path, keys);
      }
      return null;
    }
  }

  async function test() {
    const answer = await send(`/api/settings/${name}/test`);
    if (answer) tell(note("good", say(answer.found)));
  }

  async function save() {
    const needed = fields.find(needs ?? "");
    if (needed?.read() === "") return needed.blame(t("Fill this in first.", "请先填写此项。"));
    const answer = await send("/api/settings");
    if (answer) await saved(answer);
  }

  const presets = name === "model" ? settings.presets : [];
  const helpers =
    name.endsWith("model") && modelHelpers(fields.find, presets, () => send(`/api/settings/${name}/models`));
  const steps =
    schema.steps &&
    h(
      "ol",
      { class: "stack steps" },
      schema.steps.map((step) => h("li", {}, say(step))),
    );
  const byCode = () =>
    scan(
      say(schema.label),
      () => send(`/api/settings/${name}/scan`),
      (owned) => scanned?.(owned),
    );
  const submit = h(
    "button",
    { class: `button ${schema.scan && !running ? "" : "primary"}` },
    saveLabel ?? t("Save", "保存"),
  );
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => (event.preventDefault(), busy(submit, save));
  return h(
    "form",
    { class: "editor stack", onsubmit, oninput: () => fill(outcome) },
    schema.help && h("p", { class: "muted lead" }, say(schema.help)),
    schema.scan &&
      button(t("Set up by QR code", "扫码设置"), byCode, { kind: running ? "" : "primary", icon: "qr" }),
    steps && card(running ? fold(t("How to set it up", "设置步骤"), steps) : steps),
    card(helpers, fields.nodes),
    outcome,
    actions((isChannel || schema.test) && button(t("Test", "测试"), test, { icon: "bolt" }), submit),
  );
}
