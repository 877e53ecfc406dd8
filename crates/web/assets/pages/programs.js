// Letting other programs use the phone: the control API's switch, address and token.

import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { copyable } from "../lib/sharing.js";
import { button, card, confirm, list, note, row, section, toggle } from "../lib/ui.js";
import { say, t } from "../lib/words.js";

/** @param {import("../app.js").Page} page */
export default async function programs(page) {
  const { enabled, port, why } = await get("/api/programs");
  const title = t("Let other programs use the phone", "允许其他程序使用手机");
  const detail = t("Only from this device. Risky steps still ask you.", "仅限本机。有风险的步骤仍会询问你。");
  const end = toggle(title, enabled, (on) =>
    post("/api/settings", { api: { enabled: on } }).then(page.redraw),
  );
  const shown = h("div", {}, t("A token is shown once, when it is made.", "令牌只在生成时显示一次。"));
  const renew = t("New token", "生成新令牌");
  async function rotate() {
    const warning = t("Programs that have the old one will be locked out.", "持有旧令牌的程序将无法再连接。");
    if (await confirm(renew, warning, renew)) {
      shown.replaceChildren(copyable((await post("/api/programs/token")).token));
    }
  }
  return [
    list(row({ icon: "code", title, detail, end })),
    enabled && why && note("bad", say(why)),
    port && section("HTTP", card(copyable(`http://127.0.0.1:${port}`))),
    port && section("MCP", card(copyable(`http://127.0.0.1:${port}/mcp`))),
    enabled && section(t("Token", "访问令牌"), card(shown, button(renew, rotate, { icon: "key" }))),
  ];
}
