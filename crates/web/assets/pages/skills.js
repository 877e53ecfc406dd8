import { call, get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { actions, button, confirm, dialog, list, note, row, section } from "../lib/ui.js";
import { say, t } from "../lib/words.js";

/** @typedef {{ name: string, shipped: boolean, source: string, skill: { Ok?: { name: string, description: string, apps: string[] }, Err?: import("../lib/words.js").Words } }} SkillFile */

const blank = () =>
  t(
    "---\nname: alarms\ndescription: How I like my alarms.\napps: [Clock]\n---\nGive each new alarm a label.\n",
    "---\nname: 闹钟\ndescription: 我设闹钟的习惯\napps: [时钟]\n---\n每个新闹钟都要加上标签。\n",
  );

/** @param {import("../app.js").Page} page @param {SkillFile} [file] */
function edit(page, file) {
  const source = h(
    "textarea",
    { rows: 14, spellcheck: "false", "aria-label": "SKILL.md" },
    file?.source ?? blank(),
  );
  const done = () => (sheet.close(), page.redraw());
  async function remove() {
    const name = file?.name ?? "";
    if (await confirm(t("Delete this skill?", "删除这个技能？"), name, t("Delete", "删除")))
      await call("DELETE", `/api/skills/${encodeURIComponent(name)}`).then(done);
  }
  const save = () => post("/api/skills", { source: source.value }).then(done);
  const sheet = dialog(
    file?.name ?? t("New skill", "新技能"),
    file?.skill.Err && note("bad", say(file.skill.Err)),
    source,
    actions(
      file && !file.shipped && button(t("Delete", "删除"), remove, { kind: "danger" }),
      button(file?.shipped ? t("Save as mine", "另存为我的") : t("Save", "保存"), save, { kind: "primary" }),
    ),
  );
}

/** @param {import("../app.js").Page} page */
export default async function skills(page) {
  /** @type {SkillFile[]} */
  const all = await get("/api/skills");
  page.actions(button(t("New", "新建"), () => edit(page), { kind: "primary small", icon: "plus" }));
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
            tone: skill ? undefined : "bad",
            title: skill?.name ?? file.name,
            detail: skill?.description ?? say(why),
            action: () => edit(page, file),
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
