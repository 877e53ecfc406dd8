// One section of the settings, with its steps, its Test and its Save.

import { post, Refusal } from "./api.js";
import { saveDraft } from "./conflicts.js";
import { fill, h } from "./dom.js";
import { keepDraft } from "./drafts.js";
import { form, takes } from "./form.js";
import { askForKeys } from "./keys-again.js";
import { modelHelpers } from "./models.js";
import { confirmOwnerRemoval } from "./owners.js";
import { scan } from "./scan.js";
import { actions, busy, button, card, fold, note } from "./ui.js";
import { say, t } from "./words.js";

/** @import { Schema } from "./form.js" */

/**
 * What `/api/settings` gives.
 * @typedef {object} Settings
 * @property {{ properties: Record<string, Schema> }} schema
 * @property {Record<string, Record<string, any>>} values
 * @property {Record<string, string>} versions Of each section.
 * @property {Record<string, string>} fixed
 * @property {string[]} channels
 * @property {number} port
 * @property {{ id: string, name: string[], base_url: string, model: string | null, key_url: string | null }[]} presets
 */

/** @typedef {Record<string, Record<string, unknown>>} Changes */
/** @typedef {{ port: number, sign_in: string | null }} Saved With a link if this browser must sign in again. */

/**
 * The settings that are no longer as this page read them, one on each line.
 * @param {Schema} schema @param {Record<string, any>} read @param {Record<string, any>} current
 */
function differences(schema, read, current) {
  const keys = Object.keys(current);
  const changed = keys.filter((key) => JSON.stringify(current[key]) !== JSON.stringify(read[key]));
  /** @param {string} key */
  const line = (key) => `${say(schema.properties?.[key].label) || key}: ${JSON.stringify(current[key])}`;
  // After a reload the page has the new values already, and only its draft is older.
  return (changed.length ? changed : keys).map(line).join("\n");
}

/**
 * @param {import("../app.js").Page} page
 * @param {Settings} settings
 * @param {string} name
 * @param {{ saveLabel?: string, needs?: string, brief?: boolean, running?: boolean, saved: (answer: Saved) => unknown, scanned?: (owned: boolean) => unknown }} options
 * `needs` is a key that may not be left empty. `brief` folds its choices away, and `running` its steps.
 */
export function settingsForm(page, settings, name, { saveLabel, needs, brief, running, saved, scanned }) {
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
   * @param {import("./api.js").Options} [options]
   * @param {Changes} [more]
   * @returns {Promise<any>}
   */
  async function send(path, options = {}, more = {}) {
    fill(outcome);
    try {
      return await post(path, { ...more, [name]: { ...fields.changes(), ...more[name] } }, options);
    } catch (error) {
      if (!(error instanceof Refusal) || error.details.code === "changed_elsewhere") throw error;
      const [section, key] = error.details.field?.split(".") ?? [];
      const own = section === name ? fields.find(key) : undefined;
      if (error.details.code !== "needs_keys") {
        if (own) own.blame(error.message);
        else tell(note("bad", error.message));
      } else if (own) {
        own.blame(t("The address has changed, so enter this again.", "地址已更改，请重新输入。"));
      } else {
        const keys = await askForKeys(settings, error.details.fields);
        if (keys) return send(path, options, keys);
      }
      return null;
    }
  }

  /** The Test or model list under way. Its answer is about the values that it was given. */
  let probe = new AbortController();
  /** @param {string} path @param {string} doing */
  async function sendProbe(path, doing) {
    cancelProbe();
    const { signal } = (probe = new AbortController());
    const answer = send(path, { signal });
    const cancel = button(t("Cancel", "取消"), cancelProbe, { kind: "quiet small" });
    const waiting = h("div", { class: "draft muted" }, h("span", {}, doing), cancel);
    tell(waiting);
    return answer
      .catch((error) => (signal.aborted ? null : Promise.reject(error)))
      .finally(() => waiting.remove());
  }
  function cancelProbe() {
    probe.abort();
    fill(outcome);
  }
  page.signal.addEventListener("abort", cancelProbe);

  async function test() {
    const answer = await sendProbe(`/api/settings/${name}/test`, t("Testing…", "正在测试…"));
    if (answer) tell(note("good", say(answer.found)));
  }

  async function removedOwnersAreConfirmed() {
    const listed = /** @type {string[] | undefined} */ (fields.changes().owners);
    for (const id of listed ? settings.values[name].owners : [])
      if (!listed?.includes(id) && !(await confirmOwnerRemoval({ channel: name, id, from_config: true })))
        return false;
    return true;
  }

  async function save() {
    const needed = fields.find(needs ?? "");
    if (needed?.read() === "") return needed.blame(t("Fill this in first.", "请先填写此项。"));
    if (!(await removedOwnersAreConfirmed())) return;
    cancelProbe();
    const answer = await saveDraft(
      page,
      draft,
      (version) => send("/api/settings", { version }),
      (current) => differences(schema, settings.values[name], current),
    );
    if (answer) await saved(answer);
  }

  const presets = name === "model" ? settings.presets : [];
  const listModels = () =>
    sendProbe(`/api/settings/${name}/models`, t("Asking for models…", "正在获取模型列表…"));
  const helpers = name.endsWith("model") && modelHelpers(fields.find, presets, listModels);
  const draft = keepDraft(`settings/${name}`, fields.inputs, settings.versions[name]);
  fields.unfoldChanges();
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
      (owned) => {
        draft.discard();
        return scanned?.(owned);
      },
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
    { class: "editor stack", onsubmit, oninput: cancelProbe },
    draft.notice,
    schema.help && h("p", { class: "muted lead" }, say(schema.help)),
    schema.scan &&
      button(t("Set up by QR code", "扫码设置"), byCode, { kind: running ? "" : "primary", icon: "qr" }),
    steps && card(running ? fold(t("How to set it up", "设置步骤"), steps) : steps),
    card(helpers, fields.nodes),
    outcome,
    actions((isChannel || schema.test) && button(t("Test", "测试"), test, { icon: "bolt" }), submit),
  );
}
