// What is typed and not yet saved outlives a change of page, a reload and a closed tab.
//
// A draft is in `sessionStorage`, so that each tab keeps its own, and in `localStorage` for a tab
// that has none. Secrets are in neither: they stay in memory, and the browser asks before a reload.

import { fill, h } from "./dom.js";
import { button, note } from "./ui.js";
import { t } from "./words.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Input */
/** @typedef {Record<string, any>} Values */

const PREFIX = "draft:";
const SIGNED_OUT = "signed-out";
/** What is in no storage, by draft. @type {Map<string, Values>} */
const inMemory = new Map();
addEventListener("beforeunload", (event) => inMemory.size > 0 && event.preventDefault());

/** @param {Input} input */
function valueOf(input) {
  if (input instanceof HTMLSelectElement) return [...input.selectedOptions].map((option) => option.value);
  return input instanceof HTMLInputElement && input.type === "checkbox" ? input.checked : input.value;
}

/** @param {Input} input @param {any} value */
function setValue(input, value) {
  if (input instanceof HTMLSelectElement)
    for (const option of input.options) option.selected = value.includes(option.value);
  else if (input instanceof HTMLInputElement && input.type === "checkbox") input.checked = value;
  else input.value = value;
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

/** False if there was no room. @param {string} key @param {{ version?: string, values: Values } | null} draft */
function store(key, draft) {
  // Another tab's draft stays.
  if (localStorage.getItem(key) === sessionStorage.getItem(key)) localStorage.removeItem(key);
  sessionStorage.removeItem(key);
  try {
    if (draft)
      for (const storage of [sessionStorage, localStorage]) storage.setItem(key, JSON.stringify(draft));
    return true;
  } catch {
    return false;
  }
}

/** @param {Storage} storage */
const draftsIn = (storage) => Object.keys(storage).filter((key) => key.startsWith(PREFIX));

/** @param {string} [name] With none, any draft counts. */
export function hasDraft(name) {
  const keys = [...inMemory.keys(), ...draftsIn(sessionStorage), ...draftsIn(localStorage)];
  return name ? keys.includes(PREFIX + name) : keys.length > 0;
}

/** For signing out. Other tabs hear of it, since each has drafts of its own. */
export function forgetDrafts() {
  eraseDrafts();
  localStorage.setItem(SIGNED_OUT, `${Date.now()}`);
}
addEventListener("storage", ({ key }) => key === SIGNED_OUT && eraseDrafts());

function eraseDrafts() {
  inMemory.clear();
  for (const storage of [sessionStorage, localStorage])
    for (const key of draftsIn(storage)) storage.removeItem(key);
}

/**
 * Keeps what is typed into these inputs, and puts back what was kept under that name.
 * A script that changes one of them must send it an "input" event.
 * @param {string} name
 * @param {Record<string, Input>} inputs They hold the saved values. Mark a secret `data-secret`.
 * @param {string} [version] That of the saved values, from the daemon.
 */
export function keepDraft(name, inputs, version) {
  const key = PREFIX + name;
  const read = () => Object.fromEntries(Object.entries(inputs).map(([field, one]) => [field, valueOf(one)]));
  let saved = read();

  function keep() {
    const changed = Object.entries(read()).filter(([field, value]) => `${value}` !== `${saved[field]}`);
    const plain = changed.filter(([field]) => !inputs[field].hasAttribute("data-secret"));
    const stored = store(
      key,
      plain.length ? { version: draft.version, values: Object.fromEntries(plain) } : null,
    );
    if (stored && plain.length === changed.length) inMemory.delete(key);
    else inMemory.set(key, Object.fromEntries(changed));
  }

  const draft = {
    /** The version from which the edit began. */
    version,
    /** Says that a draft was put back. Show it above the inputs. */
    notice: h("div", { class: "outcome" }),
    /** Call it before a save, and its result after. What is typed in between stays a draft. */
    saving() {
      const sent = read();
      return (/** @type {string | undefined} */ newVersion = undefined) => {
        saved = sent;
        draft.version = version = newVersion;
        fill(draft.notice);
        keep();
      };
    },
    discard() {
      draft.version = version;
      for (const [field, input] of Object.entries(inputs)) setValue(input, saved[field]);
      fill(draft.notice);
    },
  };

  const kept = JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key) ?? "null");
  const values = Object.entries({ ...kept?.values, ...inMemory.get(key) });
  const restored = values.filter(([field, value]) => inputs[field] && `${value}` !== `${saved[field]}`);
  for (const [field, value] of restored) setValue(inputs[field], value);
  if (kept) sessionStorage.setItem(key, JSON.stringify(kept));
  if (restored.length) {
    draft.version = kept?.version ?? version;
    const discard = button(t("Discard", "放弃修改"), draft.discard, { kind: "quiet small" });
    const text = h("span", {}, t("These changes are not saved yet.", "这些修改还没有保存。"));
    fill(draft.notice, note("warn", h("div", { class: "draft" }, text, discard)));
  }
  keep();
  for (const input of Object.values(inputs)) input.addEventListener("input", keep);
  return draft;
}

/** @typedef {ReturnType<typeof keepDraft>} Draft */
