import { h } from "../lib/dom.js";
import { nameList, savedPage } from "../lib/library.js";
import { empty } from "../lib/ui.js";
import { t } from "../lib/words.js";

/** @param {import("../app.js").Page} page */
export default async function routines(page) {
  const [name] = page.args;
  if (name) return savedPage(page, "routines", name);
  const about = h(
    "p",
    { class: "muted" },
    t(
      "When a task succeeds that can be repeated step by step, Tapline notes the steps. Ask again in the same words, and they run with no model.",
      "可以照原样重复的任务成功后，Tapline 会记下步骤。下次用同样的话吩咐，就不再调用模型。",
    ),
  );
  return [about, await nameList(page, "routines", "bolt", empty("bolt", t("No routines yet", "还没有例程")))];
}
