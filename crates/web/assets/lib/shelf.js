// What the scripts and routines pages share: a list of names, and the page of one.

import { call, get, post } from "./api.js";
import { fill, h } from "./dom.js";
import { saveText } from "./files.js";
import { scriptEditor } from "./script-editor.js";
import { actions, button, card, confirm, iconButton, list, row, toast } from "./ui.js";
import { t } from "./words.js";

/** @import { Page } from "../app.js" */
/** @typedef {"scripts" | "routines"} Shelf */

const SEARCH_FROM = 10;
const MOST_SHOWN = 200;

/** @param {Shelf} shelf @param {string} name */
const address = (shelf, name) => `#${shelf}/${encodeURIComponent(name)}`;

/** @param {Shelf} shelf @param {string[]} names @param {import("./icons.js").Icon} icon */
export function nameList(shelf, names, icon) {
  const rows = list();
  const search = h("input", {
    type: "search",
    "aria-label": t("Search", "搜索"),
    placeholder: t("Search", "搜索"),
  });
  const draw = () => {
    const found = names.filter((name) => name.toLowerCase().includes(search.value.trim().toLowerCase()));
    const shown = found
      .slice(0, MOST_SHOWN)
      .map((name) => row({ icon, title: name, href: address(shelf, name) }));
    const more = found.length - shown.length;
    fill(
      rows,
      shown,
      more > 0 && row({ title: t(`${more} more: search to find them`, `另有 ${more} 个，请搜索`) }),
    );
  };
  search.oninput = draw;
  draw();
  return h("div", { class: "stack" }, names.length >= SEARCH_FROM && search, rows);
}

/** @param {Page} page @param {Shelf} shelf @param {string} name */
export async function savedPage(page, shelf, name) {
  const saved = await get(`/api/library/${shelf}/${encodeURIComponent(name)}`);
  return editorPage(page, shelf, { ...saved, was: saved.name });
}

/** @param {Page} page @param {Shelf} shelf @param {{ name: string, text: string, was?: string }} draft */
export function editorPage(page, shelf, { name, text, was }) {
  const nameField = h("input", { id: "name", value: name, maxlength: 240, autocomplete: "off" });
  const { area, element } = scriptEditor(text.trimEnd());

  async function save() {
    ({ name: was } = await post(`/api/library/${shelf}`, { name: nameField.value, text: area.value, was }));
    history.replaceState(null, "", address(shelf, `${was}`));
    showTitle();
  }

  async function run() {
    await save();
    await post("/api/chat", { text: `/run ${was}` });
    location.hash = "#chat";
  }

  const download = () => saveText(`${nameField.value.trim() || "script"}.txt`, `${area.value}\n`);

  async function remove() {
    if (!(await confirm(t("Delete it?", "要删除吗？"), was, t("Delete", "删除")))) return;
    await call("DELETE", `/api/library/${shelf}/${encodeURIComponent(`${was}`)}`);
    location.hash = `#${shelf}`;
  }

  function showTitle() {
    page.title(was ?? t("New script", "新建脚本"));
    page.actions(
      iconButton("download", t("Export", "导出"), download),
      was && iconButton("trash", t("Delete", "删除"), remove),
    );
  }

  showTitle();
  return [
    card(h("div", { class: "field" }, h("label", { for: "name" }, t("Name", "名称")), nameField), element),
    actions(
      shelf === "scripts" && button(t("Save and run", "保存并运行"), run, { icon: "play" }),
      button(t("Save", "保存"), () => save().then(() => toast(t("Saved.", "已保存。"))), { kind: "primary" }),
    ),
  ];
}
