import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { list, row, toggle } from "../lib/ui.js";
import { say, t } from "../lib/words.js";

/** @typedef {{ name: string, about: import("../lib/words.js").Words, parameters: import("../lib/form.js").Schema, on: boolean, runs: boolean, unsupported: boolean }} Tool */

/** @param {import("../app.js").Page} page */
export default async function tools(page) {
  const rows = list();
  /** @type {Record<string, HTMLInputElement>} */
  const switches = {};
  /** @param {Tool} tool */
  function addRow({ name, about, on, unsupported }) {
    const end = (switches[name] = toggle(name, on, (on) => post(`/api/tools/${name}`, { on })));
    const detail = unsupported ? `${name} · ${t("not on this phone", "此手机不支持")}` : name;
    rows.append(row({ title: say(about), detail, end }));
  }
  // In place, so that the switch that was just used keeps the focus.
  async function draw() {
    for (const tool of await get("/api/tools")) {
      if (switches[tool.name]) switches[tool.name].checked = tool.on;
      else addRow(tool);
    }
  }
  await page.follow(draw, "settings");
  return [
    h(
      "p",
      { class: "muted lead" },
      t(
        "Nobody can use a tool that is off: no model, script or routine.",
        "关闭的工具谁都不能用，包括模型、脚本和例程。",
      ),
    ),
    rows,
    list(row({ icon: "code", title: t("Run a tool by hand", "手动运行工具"), href: "#debug" })),
  ];
}
