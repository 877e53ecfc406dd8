import { get } from "../lib/api.js";
import { confirmRemoval } from "../lib/confirm.js";
import { h } from "../lib/dom.js";
import { hasDraft } from "../lib/drafts.js";
import { editorPage, nameList, savedPage } from "../lib/library.js";
import { dialog, empty, list, row, section, toast } from "../lib/ui.js";
import { day, t, time } from "../lib/words.js";

/** No saved script's name starts with a dot. */
const NEW = ".new";
const MOST_FILE_BYTES = 128 << 10;
/** On its way to the editor. @type {{ name: string, text: string } | undefined} */
let imported;

/** @param {string} name @param {string} text */
async function begin(name, text) {
  const effects = { goes: [t("The new script that you have not saved", "尚未保存的新脚本")], stays: [] };
  const title = t("Replace your draft?", "要替换草稿吗？");
  if (hasDraft("scripts/") && !(await confirmRemoval(title, effects, t("Replace", "替换")))) return;
  imported = { name, text };
  location.hash = `#scripts/${NEW}`;
}

/** @param {import("../app.js").Page} page */
function newScript(page) {
  const editor = editorPage(page, "scripts", { name: "", text: "" }, imported);
  imported = undefined;
  return editor;
}

function fileChooser() {
  const input = h("input", {
    type: "file",
    accept: ".txt,text/plain",
    hidden: true,
    "aria-label": t("File", "文件"),
  });
  input.onchange = async () => {
    const file = input.files?.[0];
    if (!file) return;
    if (file.size > MOST_FILE_BYTES)
      return toast(t("That file is too long for a script.", "这个文件太长，不能作为脚本。"), "bad");
    // Unlike `file.text()`, it heeds a byte-order mark.
    const reader = new FileReader();
    reader.onload = () => {
      const text = `${reader.result}`;
      if (text.includes("\ufffd"))
        toast(t("Save that file as UTF-8 first.", "请先把这个文件另存为 UTF-8。"), "bad");
      else begin(file.name.replace(/\.txt$/i, ""), text);
    };
    reader.readAsText(file);
  };
  return input;
}

async function chooseTask() {
  /** @type {{ tasks: { task: number, text: string, started: string, spent: { steps: number } }[] }} */
  const { tasks } = await get("/api/tasks");
  const rows = tasks
    .filter(({ spent }) => spent.steps > 0)
    .map(({ task, text, started }) =>
      row({
        title: text.slice(0, 80),
        detail: `${day(started)} ${time(started)}`,
        action: async () => begin("", (await get(`/api/tasks/${task}/script`)).text),
      }),
    );
  const none = h("p", { class: "muted" }, t("No task has made a step yet.", "还没有执行过任何任务。"));
  dialog(t("From a past task", "从历史任务导入"), rows.length ? list(rows) : none);
}

/** @param {import("../app.js").Page} page */
export default async function scripts(page) {
  const [name] = page.args;
  if (name === NEW) return newScript(page);
  if (name) return savedPage(page, "scripts", name);
  const chooser = fileChooser();
  const about = t(
    "A script is a list of steps that runs with no model. Start one from any chat with /run and its name.",
    "脚本是一组不调用模型的步骤。在任意聊天中发送 /run 加上名称即可运行。",
  );
  const none = empty("code", t("No scripts yet", "还没有脚本"), h("p", { class: "muted" }, about));
  return [
    await nameList(page, "scripts", "code", none),
    section(
      t("Add a script", "添加脚本"),
      list(
        row({
          icon: "plus",
          title: t("Write one", "自己编写"),
          detail: hasDraft("scripts/") && t("Go on with your draft", "继续编辑草稿"),
          href: `#scripts/${NEW}`,
        }),
        row({ icon: "list", title: t("From a past task", "从历史任务导入"), action: chooseTask }),
        row({
          icon: "copy",
          title: t("From a .txt file", "从 .txt 文件导入"),
          action: () => chooser.click(),
        }),
      ),
      chooser,
    ),
  ];
}
