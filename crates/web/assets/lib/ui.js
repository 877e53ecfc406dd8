// The pieces that pages are made of. Their looks are in app.css and shell.css.

import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { t } from "./words.js";

/** @import { Child } from "./dom.js" */
/** @import { Icon } from "./icons.js" */
/** @typedef {"good" | "warn" | "bad" | "plain"} Tone */

const TOAST_MS = 5000;
export const toasts = h("div", { class: "toasts", role: "status" });

/** @param {string} text @param {Tone} [tone] */
export function toast(text, tone = "good") {
  const shown = h("div", { class: `toast ${tone}` }, icon(tone === "good" ? "check" : "alert"), text);
  // An open dialog covers everything outside it.
  (document.querySelector("dialog[open]") ?? document.body).append(fill(toasts, shown));
  setTimeout(() => shown.remove(), TOAST_MS);
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : `${error}`);

/**
 * Shows a control as busy while `work` runs, and a failure as a toast.
 * @param {HTMLElement} control
 * @param {() => unknown} work
 */
export async function busy(control, work) {
  if (control.hasAttribute("aria-busy")) return;
  control.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (error) {
    toast(messageOf(error), "bad");
  } finally {
    control.removeAttribute("aria-busy");
  }
}

/**
 * @param {string} label
 * @param {() => unknown} action May be async, and may throw.
 * @param {{ kind?: string, icon?: Icon }} [looks] Kinds: primary, quiet, danger, small.
 */
export function button(label, action, looks = {}) {
  const attributes = { type: "button", class: `button ${looks.kind ?? ""}` };
  const element = h("button", attributes, looks.icon && icon(looks.icon), label);
  element.onclick = () => busy(element, action);
  return element;
}

/** @param {Icon} name @param {string} label @param {() => unknown} action @param {string} [kind] */
export function iconButton(name, label, action, kind = "quiet") {
  const element = button("", action, { kind: `round ${kind}`, icon: name });
  element.title = label;
  element.setAttribute("aria-label", label);
  return element;
}

/**
 * A switch that springs back if `change` throws.
 * @param {string} label
 * @param {boolean} on
 * @param {(on: boolean) => unknown} [change]
 */
export function toggle(label, on, change) {
  const input = h("input", { type: "checkbox", role: "switch", "aria-label": label, checked: on });
  input.onchange = async () => {
    try {
      await change?.(input.checked);
    } catch (error) {
      input.checked = !input.checked;
      toast(messageOf(error), "bad");
    }
  };
  return input;
}

/** A padded surface. @param {...Child} children */
export const card = (...children) => h("div", { class: "card" }, ...children);

/** Rows on one surface. @param {...Child} rows */
export const list = (...rows) => h("div", { class: "list" }, ...rows);

/** @param {string} title @param {...Child} children */
export const section = (title, ...children) => h("section", {}, h("h2", {}, title), ...children);

/**
 * A line of a list. With `href` or `action`, all of it can be pressed.
 * @param {{ icon?: Icon, start?: Child, tone?: Tone, title: Child, detail?: Child, end?: Child, href?: string, action?: () => unknown }} parts
 */
export function row({ icon: name, start, tone, title, detail, end, href, action }) {
  const element = h(
    href ? "a" : action ? "button" : "div",
    { class: "row", href, type: action && "button" },
    start,
    name && h("span", { class: `tile ${tone ?? ""}` }, icon(name)),
    h("span", { class: "row-text" }, h("span", {}, title), detail && h("small", {}, detail)),
    end,
    href && icon("next"),
  );
  if (action) element.onclick = () => busy(element, action);
  return element;
}

/** @param {string} text @param {Tone} [tone] */
export const badge = (text, tone = "plain") => h("span", { class: `badge ${tone}` }, text);

/** @param {Tone} tone @param {...Child} children */
export function note(tone, ...children) {
  const attributes = { class: `note ${tone}`, role: tone === "bad" ? "alert" : "status" };
  return h("div", attributes, icon(tone === "good" ? "check" : "alert"), h("div", {}, ...children));
}

/** What a page shows when it has nothing. @param {Icon} name @param {string} title @param {...Child} more */
export const empty = (name, title, ...more) =>
  h("div", { class: "empty" }, h("span", { class: "tile" }, icon(name)), h("h2", {}, title), ...more);

/** Numbers side by side, each with its caption. @param {...[string, string]} all */
export const figures = (...all) =>
  h(
    "div",
    { class: "figures" },
    all.map(([value, caption]) => h("div", {}, h("b", {}, value), h("small", {}, caption))),
  );

/** A model's answer, as the daemon has read its Markdown. @param {string[][]} runs Texts with their styles. */
export const styled = (runs) =>
  h(
    "p",
    { class: "styled prose" },
    runs.map(([text, styles]) => h("span", { class: styles }, text)),
  );

/** Buttons side by side. @param {...Child} buttons */
export const actions = (...buttons) => h("div", { class: "actions" }, ...buttons);

/** Shown on request. @param {Child} summary @param {...Child} children */
export const fold = (summary, ...children) =>
  h("details", {}, h("summary", {}, summary, icon("next")), h("div", { class: "stack" }, ...children));

/**
 * A sheet on a phone and a dialog on a desktop. It is removed when it closes.
 * @param {string} title
 * @param {...Child} children
 */
export function dialog(title, ...children) {
  const close = iconButton("close", t("Close", "关闭"), () => element.close());
  const body = h("div", { class: "stack" }, h("header", {}, h("h2", {}, title), close), ...children);
  const element = h("dialog", { "aria-label": title, tabindex: -1 }, body);
  // A toast that it shows outlasts it.
  element.onclose = () => (element.contains(toasts) ? element.replaceWith(toasts) : element.remove());
  // A stray click outside must not take away what has been typed.
  let typedIn = false;
  element.oninput = () => void (typedIn = true);
  element.onclick = (event) => void (event.target === element && !typedIn && element.close());
  document.body.append(element);
  element.showModal();
  element.focus();
  return element;
}
