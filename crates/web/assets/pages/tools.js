import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { list, row, toggle } from "../lib/ui.js";
import { say, t } from "../lib/words.js";

/** @typedef {{ name: string, about: import("../lib/words.js").Words, parameters: import("../lib/form.js").Schema, on: boolean, runs: boolean, unsupported: boolean }} Tool */

export default async function tools() {
  /** @type {Tool[]} */
  const all = await get("/api/tools");
  const rows = all.map(({ name, about, on, unsupported }) =>
    row({
      title: say(about),
      detail: unsupported ? `${name} · ${t("not on this phone", "此手机不支持")}` : name,
      end: toggle(name, on, (on) => post(`/api/tools/${name}`, { on })),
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
