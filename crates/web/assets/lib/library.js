// What the scripts and routines pages share: a list of names, and the page of one.

import { call, get, post } from "./api.js";
import { confirmRemoval } from "./confirm.js";
import { saveDraft } from "./conflicts.js";
import { fill, h } from "./dom.js";
import { hasDraft, keepDraft } from "./drafts.js";
import { saveText } from "./files.js";
import { changeDetector } from "./live.js";
import { scriptEditor } from "./script-editor.js";
import { searchableList } from "./search.js";
import { actions, button, card, iconButton, row, toast } from "./ui.js";
import { say, t } from "./words.js";

/** @import { Page } from "../app.js" */
/** @typedef {"scripts" | "routines"} Kind */

/** @param {Kind} kind @param {string} name */
const address = (kind, name) => `#${kind}/${encodeURIComponent(name)}`;

/**
 * The saved names, kept up to date.
 * @param {Page} page @param {Kind} kind @param {import("./icons.js").Icon} icon
 * @param {import("./dom.js").Child} none Shown while there are none.
 */
export async function nameList(page, kind, icon, none) {
  const view = h("div");
  const hasChanged = changeDetector();
  async function draw() {
    /** @type {[string[], Record<string, import("./words.js").Words>]} */
    const [names, faults] = await Promise.all([
      get(`/api/library/${kind}`),
      kind === "routines" ? get("/api/routine-faults") : {},
    ]);
    // Drawing the same again would wipe what is being searched for.
    if (!hasChanged([names, faults])) return;
    /** @param {string} name */
    function rowOf(name) {
      const parts = { icon, title: name, href: address(kind, name) };
      if (!Object.hasOwn(faults, name)) return row(parts);
      return row({ ...parts, icon: "alert", tone: "bad", detail: say(faults[name]) });
    }
    fill(view, names.length ? searchableList(names, rowOf) : none);
  }
  await page.follow(draw, "library", "ended");
  return view;
}

/** @param {Page} page @param {Kind} kind @param {string} name */
export async function savedPage(page, kind, name) {
  const saved = await get(`/api/library/${kind}/${encodeURIComponent(name)}`).catch((error) =>
    // It was deleted or renamed elsewhere, and its draft must still be reached.
    error.status === 404 && hasDraft(`${kind}/${name}`) ? { name, text: "" } : Promise.reject(error),
  );
  return editorPage(page, kind, { ...saved, was: saved.name });
}

/**
 * @param {Page} page
 * @param {Kind} kind
 * @param {{ name: string, text: string, was?: string, version?: string }} saved `was` is its name, unless it is new.
 * @param {{ name: string, text: string }} [imported] Put in as if it had been typed.
 */
export function editorPage(page, kind, { name, text, was, version }, imported) {
  const nameField = h("input", { id: "name", value: name, maxlength: 240, autocomplete: "off" });
  const { area, element } = scriptEditor(text.trimEnd());
  const draft = keepDraft(`${kind}/${was ?? ""}`, { name: nameField, text: area }, version);
  if (imported) {
    nameField.value = imported.name;
    area.value = imported.text.trimEnd();
    area.dispatchEvent(new Event("input"));
    fill(draft.notice);
  }

  /** True if it was saved. */
  async function save() {
    const body = () => ({ name: nameField.value, text: area.value, was });
    const answer = await saveDraft(page, draft, (version) =>
      post(`/api/library/${kind}`, body(), { version }),
    );
    if (!answer) return false;
    toast(t("Saved.", "已保存。"));
    // Its draft is kept under its name.
    if (answer.name !== was) location.replace(address(kind, answer.name));
    was = answer.name;
    return true;
  }

  async function run() {
    if (!(await save())) return;
    await post("/api/chat", { text: `/run ${was}` });
    location.hash = "#chat";
  }

  const download = () => saveText(`${nameField.value.trim() || "script"}.txt`, `${area.value}\n`);

  async function remove() {
    const stays =
      kind === "scripts"
        ? await schedulesRunning(`${was}`)
        : [t("Its request, which then goes to the model again", "对应的请求（之后会重新交给模型）")];
    const effects = { goes: [t(`The steps of “${was}”`, `“${was}”的全部步骤`)], stays };
    if (!(await confirmRemoval(t("Delete it?", "要删除吗？"), effects, t("Delete", "删除")))) return;
    await call("DELETE", `/api/library/${kind}/${encodeURIComponent(`${was}`)}`);
    draft.discard();
    location.hash = `#${kind}`;
  }

  page.title(was ?? t("New script", "新建脚本"));
  page.actions(
    iconButton("download", t("Export", "导出"), download),
    was && iconButton("trash", t("Delete", "删除"), remove),
  );
  return [
    draft.notice,
    card(h("div", { class: "field" }, h("label", { for: "name" }, t("Name", "名称")), nameField), element),
    actions(
      kind === "scripts" && button(t("Save and run", "保存并运行"), run, { icon: "play" }),
      button(t("Save", "保存"), save, { kind: "primary" }),
    ),
  ];
}

/** A warning for each schedule that runs this script. @param {string} script */
async function schedulesRunning(script) {
  /** @type {{ id: number, when: import("./words.js").Words }[]} */
  const schedules = await get(`/api/schedules/running/${encodeURIComponent(script)}`);
  return schedules.map(({ id, when }) =>
    t(
      `Schedule #${id} (${say(when)}), which runs it and will then fail`,
      `定时任务 #${id}（${say(when)}）会运行它，删除后将会失败`,
    ),
  );
}
