import { call, get, post } from "../lib/api.js";
import { confirmRemoval } from "../lib/confirm.js";
import { saveDraft } from "../lib/conflicts.js";
import { h } from "../lib/dom.js";
import { hasDraft, keepDraft } from "../lib/drafts.js";
import { actions, button, card, iconButton, list, note, row, section, toast } from "../lib/ui.js";
import { say, t } from "../lib/words.js";

/** @import { Words } from "../lib/words.js" */
/**
 * @typedef {object} SkillFile
 * @property {string} name Its folder's.
 * @property {boolean} shipped
 * @property {string} source
 * @property {string} version
 * @property {{ Ok?: { name: string, description: string, apps: string[] }, Err?: Words }} skill
 * @property {Words[]} warnings
 */

/** No skill's name has a dot. */
const NEW = ".new";

/** @param {string} name */
const address = (name) => `#skills/${encodeURIComponent(name)}`;

const blank = () =>
  t(
    "---\nname: alarms\ndescription: How I like my alarms.\napps: [Clock]\n---\nGive each new alarm a label.\n",
    "---\nname: 闹钟\ndescription: 我设闹钟的习惯\napps: [时钟]\n---\n每个新闹钟都要加上标签。\n",
  );

/** @param {import("../app.js").Page} page @param {SkillFile} [file] */
function editorPage(page, file) {
  const source = h(
    "textarea",
    { rows: 16, spellcheck: "false", "aria-label": "SKILL.md" },
    file?.source ?? blank(),
  );
  const draft = keepDraft(`skills/${file?.name ?? ""}`, { source }, file?.version);
  async function save() {
    const answer = await saveDraft(page, draft, (version) =>
      post("/api/skills", { source: source.value, was: file?.name }, { version }),
    );
    if (!answer) return;
    toast(t("Saved.", "已保存。"));
    if (answer.name === file?.name) await page.redraw();
    else location.replace(address(answer.name));
  }
  /** @param {string} name */
  async function remove(name) {
    const effects = {
      goes: [t(`The text of “${name}”, and the limits that it sets`, `“${name}”的内容及其设定的限制`)],
      stays: [
        t(
          "Other files in its folder, and a shipped skill of that name",
          "其文件夹中的其他文件，以及同名的内置技能",
        ),
      ],
    };
    if (!(await confirmRemoval(t("Delete this skill?", "删除这个技能？"), effects, t("Delete", "删除"))))
      return;
    await call("DELETE", `/api/skills/${encodeURIComponent(name)}`);
    draft.discard();
    location.hash = "skills";
  }
  page.title(file?.skill.Ok?.name ?? file?.name ?? t("New skill", "新技能"));
  page.actions(file && !file.shipped && iconButton("trash", t("Delete", "删除"), () => remove(file.name)));
  return [
    draft.notice,
    file?.skill.Err && note("bad", say(file.skill.Err)),
    file?.warnings.map((warning) => note("warn", say(warning))),
    card(source),
    actions(
      button(file?.shipped ? t("Save as mine", "另存为我的") : t("Save", "保存"), save, { kind: "primary" }),
    ),
  ];
}

/** @param {import("../app.js").Page} page */
export default async function skills(page) {
  /** @type {SkillFile[]} */
  const all = await get("/api/skills");
  const opened = all.find((file) => file.name === page.args[0]);
  if (opened || page.args[0] === NEW) return editorPage(page, opened);
  // It was deleted or renamed elsewhere, and its draft must still be reached.
  if (page.args[0] && hasDraft(`skills/${page.args[0]}`))
    return editorPage(page, {
      name: page.args[0],
      shipped: false,
      source: "",
      version: "",
      skill: {},
      warnings: [],
    });
  page.actions(
    button(t("New", "新建"), () => (location.hash = address(NEW)), { kind: "primary small", icon: "plus" }),
  );
  /** @param {string} title @param {SkillFile[]} files */
  const group = (title, files) =>
    files.length > 0 &&
    section(
      title,
      list(
        files.map((file) => {
          const { Ok: skill, Err: why } = file.skill;
          return row({
            icon: !skill ? "alert" : skill.apps.length ? "phone" : "spark",
            tone: !skill ? "bad" : file.warnings.length ? "warn" : undefined,
            title: skill?.name ?? file.name,
            detail: say(why ?? file.warnings[0]) || skill?.description,
            href: address(file.name),
          });
        }),
      ),
    );
  const lead = t(
    "The model is given a skill when its app is open, or when you say “use skill NAME”.",
    "相应的应用打开时，或你说“用技能 名称”时，模型才会得到这个技能。",
  );
  return [
    h("p", { class: "muted lead" }, lead),
    group(
      t("Yours", "我的"),
      all.filter((file) => !file.shipped),
    ),
    group(
      t("Shipped", "内置"),
      all.filter((file) => file.shipped),
    ),
  ];
}
