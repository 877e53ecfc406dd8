// Fields made from a JSON Schema. The daemon checks the values; a form only collects them.

import { fill, h } from "./dom.js";
import { fold, toggle } from "./ui.js";
import { say, t } from "./words.js";

/**
 * @typedef {object} Schema
 * @property {string | string[]} [type]
 * @property {Record<string, Schema>} [properties]
 * @property {Schema} [items]
 * @property {Schema[]} [oneOf]
 * @property {Schema[]} [anyOf]
 * @property {(string | null)[]} [enum]
 * @property {string} [const]
 * @property {string[]} [required]
 * @property {string} [description]
 * @property {string[]} [label]
 * @property {string[]} [help]
 * @property {Record<string, string[]>} [options] What its choices are called.
 * @property {string[][]} [steps]
 * @property {boolean} [writeOnly]
 * @property {boolean} [advanced]
 * @property {boolean} [scan] It can be set up by QR code.
 * @property {boolean} [test] The daemon can try this section.
 */

/** @typedef {{ input: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement, read: () => unknown }} Control */

/** @param {Schema} schema @returns {Schema[]} */
const variants = (schema) => [schema, ...(schema.oneOf ?? schema.anyOf ?? []).flatMap(variants)];
/** @param {Schema} schema @param {string} type */
export const takes = (schema, type) => variants(schema).some((one) => [one.type].flat().includes(type));

/** @param {Schema} schema */
const choicesOf = (schema) => variants(schema).flatMap((one) => one.enum ?? one.const ?? []);

const VERBATIM = { autocomplete: "off", autocapitalize: "off", autocorrect: "off", spellcheck: "false" };
let made = 0;

/** @param {Schema} schema @param {string} label @param {any} value @returns {Control} */
function control(schema, label, value) {
  /** @param {string | null} one @param {boolean} selected */
  const option = (one, selected) =>
    h("option", { value: one ?? "", selected }, say(schema.options?.[`${one}`]) || one);
  const choices = choicesOf(schema);
  if (choices.length) {
    const options = [...new Set(value ? choices : [null, ...choices])];
    const input = h(
      "select",
      {},
      options.map((one) => option(one, one === value)),
    );
    return { input, read: () => input.value || null };
  }
  if (takes(schema, "boolean")) {
    const input = toggle(label, !!value);
    return { input, read: () => input.checked };
  }
  const offered = choicesOf(schema.items ?? {});
  if (offered.length) {
    const options = offered.map((one) => option(one, !!value?.includes(one)));
    const input = h("select", { multiple: true, size: offered.length }, options);
    // A click adds or removes one, as a tap does.
    input.onmousedown = (event) => {
      if (!(event.target instanceof HTMLOptionElement)) return;
      event.preventDefault();
      event.target.selected = !event.target.selected;
      input.dispatchEvent(new Event("input", { bubbles: true }));
    };
    return { input, read: () => [...input.selectedOptions].map((option) => option.value) };
  }
  if (takes(schema, "array") && takes(schema.items ?? {}, "string")) {
    const rows = Math.min(8, Math.max(2, value?.length ?? 0));
    const input = h(
      "textarea",
      { ...VERBATIM, rows, placeholder: t("One on each line", "每行一个") },
      value?.join("\n"),
    );
    return { input, read: () => input.value.split("\n").flatMap((line) => line.trim() || []) };
  }
  if (takes(schema, "array") || takes(schema, "object")) {
    const text = Object.keys(value ?? {}).length ? JSON.stringify(value, null, 2) : "";
    const input = h("textarea", { ...VERBATIM, rows: text ? 6 : 2, placeholder: "JSON" }, text);
    return { input, read: () => input.value.trim() || null };
  }
  const numeric = !takes(schema, "string");
  const type = schema.writeOnly && !value ? "password" : "text";
  const input = h("input", { ...VERBATIM, type, value: value ?? "", inputmode: numeric && "decimal" });
  if (schema.writeOnly) {
    // The masked value is there to be replaced, and what replaces it is hidden.
    input.autocomplete = "new-password";
    input.toggleAttribute("data-secret");
    input.onfocus = () => input.select();
    input.oninput = () => void (input.type === "password" || (input.type = "password"));
  }
  return { input, read: () => (numeric ? input.value.trim() || null : input.value) };
}

/**
 * @param {string} key
 * @param {Schema} schema
 * @param {unknown} [value]
 * @param {string} [fixedBy] The environment variable that fixes it.
 */
export function field(key, schema, value, fixedBy) {
  const id = `field-${made++}`;
  const label = say(schema.label) || key;
  const { input, read } = control(schema, label, value);
  const start = JSON.stringify(read());
  const help = fixedBy
    ? t(`Fixed by the environment: ${fixedBy}`, `由环境变量固定：${fixedBy}`)
    : say(schema.help) || schema.description;
  const fault = h("small", { class: "fault", role: "alert" });
  const notes = h("span", { id: `${id}-notes`, class: "notes" }, fault, help && h("small", {}, help));
  const caption = h("label", { for: id }, label);
  Object.assign(input, { id, name: key, disabled: !!fixedBy });
  input.setAttribute("aria-describedby", notes.id);
  const line = h("div", { class: "field-line" }, input);
  const node = takes(schema, "boolean")
    ? h("div", { class: "field switch" }, h("div", { class: "field" }, caption, notes), input)
    : h("div", { class: "field" }, caption, line, notes);

  /** Shows what is wrong with it, or nothing. @param {string} [message] */
  function blame(message) {
    fill(fault, message);
    input.setAttribute("aria-invalid", `${!!message}`);
    if (!message) return;
    node.closest("details")?.setAttribute("open", "");
    input.focus();
  }
  input.addEventListener("input", () => blame());
  /** @param {string} text */
  function set(text) {
    input.value = text;
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }
  return {
    key,
    schema,
    node,
    input,
    line,
    read,
    set,
    blame,
    changed: () => JSON.stringify(read()) !== start,
  };
}

/** @typedef {ReturnType<typeof field>} Field */

/**
 * @param {Schema} schema An object's.
 * @param {Record<string, unknown>} [values]
 * @param {{ fixedBy?: (key: string) => string | undefined, folded?: (schema: Schema) => boolean }} [options]
 */
export function form(schema, values = {}, { fixedBy, folded } = {}) {
  const entries = Object.entries(schema.properties ?? {});
  const fields = entries.map(([key, one]) => field(key, one, values[key], fixedBy?.(key)));
  const rare = fields.filter((one) => one.schema.advanced || folded?.(one.schema));
  const usual = fields.filter((one) => !rare.includes(one));
  return {
    nodes: [
      ...usual.map((one) => one.node),
      rare.length > 0 &&
        fold(
          t("Advanced", "高级"),
          rare.map((one) => one.node),
        ),
    ],
    inputs: Object.fromEntries(fields.map((one) => [one.key, one.input])),
    /** Shows the folded fields if one of them has been changed. */
    unfoldChanges: () =>
      rare
        .find((one) => one.changed())
        ?.node.closest("details")
        ?.setAttribute("open", ""),
    /** @param {string} key */
    find: (key) => fields.find((one) => one.key === key),
    changes: () =>
      Object.fromEntries(fields.filter((one) => one.changed()).map((one) => [one.key, one.read()])),
  };
}
