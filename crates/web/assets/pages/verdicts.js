// The controls that a second opinion, or the owner, has judged. Each verdict can be revoked.

import { get, post } from "../lib/api.js";
import { confirm } from "../lib/confirm.js";
import { h } from "../lib/dom.js";
import { button, empty, list, row, section } from "../lib/ui.js";
import { say, t } from "../lib/words.js";

/** @import { Words } from "../lib/words.js" */
/** @typedef {{ number: number, control: { app: string, name: Words, page: string }, opinion: "harmless" | { risky: string }, by_owner: boolean }} Verdict */

/** @param {Verdict} verdict */
function meaning({ opinion, by_owner }) {
  if (by_owner) return t("Harmless, by your word", "无害（由你认定）");
  return opinion === "harmless" ? t("Harmless", "无害") : t("Asks first", "先询问");
}

/** @param {import("../app.js").Page} page */
export default async function verdicts(page) {
  /** @type {Verdict[]} */
  const all = await get("/api/verdicts");
  const about = h(
    "p",
    { class: "muted" },
    t(
      "A control that the rules do not know gets a second opinion, which is remembered. If you revoke one, the control is judged again the next time.",
      "规则不认识的控件会交给模型复核，结果会被记住。撤销后，下次会重新判断。",
    ),
  );
  if (!all.length) return empty("shield", t("No verdicts yet", "还没有复核结果"), about);

  /** @param {Verdict[]} some */
  async function revoke(some) {
    await post("/api/verdicts", { revoke: some.map(({ number }) => number) });
    page.redraw();
  }
  async function revokeAll() {
    const warning = t("Every control will be judged again.", "所有控件都会重新判断。");
    if (await confirm(t("Revoke all?", "全部撤销？"), warning, t("Revoke", "撤销"))) await revoke(all);
  }
  /** @param {Verdict} verdict */
  const verdictRow = (verdict) =>
    row({
      icon: verdict.opinion === "harmless" ? "check" : "alert",
      tone: verdict.opinion === "harmless" ? "good" : "warn",
      title: say(verdict.control.name),
      detail: [meaning(verdict), verdict.control.page].filter(Boolean).join(" · "),
      end: button(t("Revoke", "撤销"), () => revoke([verdict]), { kind: "quiet small" }),
    });
  page.actions(button(t("Revoke all", "全部撤销"), revokeAll, { kind: "small" }));
  const apps = [...new Set(all.map(({ control }) => control.app))];
  return [
    about,
    apps.map((app) => {
      const own = all.filter(({ control }) => control.app === app);
      return section(app, list(own.map(verdictRow)));
    }),
  ];
}
