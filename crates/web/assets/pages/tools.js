import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { list, row, toggle } from "../lib/ui.js";
import { say, t } from "../lib/words.js";

/** @typedef {{ name: string, about: import("../lib/words.js").Words, parameters: import("../lib/form.js").Schema, on: boolean, runs: boolean, unsupported: boolean }} Tool */

/** @param {import("../app.js").Page} page */
export default async function tools(page) {
  /** @type {Tool[]} */
  const all = await get("/api/tools");
  const switches = all.map(({ name, on }) => toggle(name, on, (on) => post(`/api/tools/${name}`, { on })));
  // In place, so that the switch that was just used keeps the focus.
  async function setSwitches() {
    /** @type {Tool[]} */
    const now = await get("/api/tools");
    for (const [index, { name }] of all.entries())
      switches[index].checked = now.some((tool) => tool.name === name && tool.on);
  }
  await page.follow(setSwitches, "settings");
  const rows = all.map(({ name, about, unsupported }, index) =>
    row({
      title: say(about),
      detail: unsupported ? `${name} · ${t("not on this phone", "此手机不支持")}` : name,
      end: switches[index],
    }),
  );
  return [
    h(
      "p",
      { class: "muted lead" },
      t(
        "Nobody can use a tool that is off: no model, script or routine.",
        "关闭的工具谁都不能用，包括模型、脚本和例程。",
      ),
    ),
    list(rows),
    list(row({ icon: "code", title: t("Run a tool by hand", "手动运行工具"), href: "#debug" })),
  ];
}
