// Saving a draft without overwriting what somebody else has saved since it began.

import { Refusal } from "./api.js";
import { choose } from "./confirm.js";
import { h } from "./dom.js";
import { t } from "./words.js";

/**
 * Gives the daemon's answer, or null if nothing was saved.
 * @param {import("../app.js").Page} page
 * @param {import("./drafts.js").Draft} draft
 * @param {(version?: string) => Promise<any>} send Posts with that version. Its answer has the new one.
 * @param {(current: any) => string} [describe] What is stored now, in words. By default it is a text.
 * @returns {Promise<any>}
 */
export async function saveDraft(page, draft, send, describe = (text) => text) {
  let version = draft.version;
  for (;;) {
    const markSaved = draft.saving();
    try {
      const answer = await send(version);
      if (answer) markSaved(answer.version);
      return answer;
    } catch (error) {
      if (!(error instanceof Refusal) || error.details.code !== "changed_elsewhere") throw error;
      const { current } = error.details;
      const choice = await askWhichToKeep(current === null ? null : describe(current));
      if (choice === "theirs") {
        draft.discard();
        await page.redraw();
      }
      if (choice !== "mine") return null;
      version = error.details.version;
    }
  }
}

/** @param {string | null} current Null if it was deleted. */
function askWhichToKeep(current) {
  const lead =
    current === null
      ? t("It was deleted or renamed after you opened it.", "在你打开之后，它已被删除或改名。")
      : t("After you opened it, this was saved:", "在你打开之后，别处保存了以下内容：");
  return choose(
    t("Changed elsewhere", "已在别处被修改"),
    [h("p", { class: "muted" }, lead), current !== null && h("pre", { tabindex: 0 }, current)],
    [
      { value: "theirs", label: t("Discard mine", "放弃我的修改") },
      { value: "mine", label: t("Save mine over it", "用我的覆盖"), kind: "danger" },
    ],
  );
}
