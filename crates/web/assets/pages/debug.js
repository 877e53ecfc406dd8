// One step by hand, from a form made of the tool's schema.

import { get, post } from "../lib/api.js";
import { confirm } from "../lib/confirm.js";
import { fill, h } from "../lib/dom.js";
import { form } from "../lib/form.js";
import { actions, busy, card, iconButton, messageOf, note, section } from "../lib/ui.js";
import { say, t } from "../lib/words.js";

/** @param {import("../app.js").Page} page */
export default async function debug(page) {
  /** @type {import("./tools.js").Tool[]} */
  const tools = (await get("/api/tools")).filter((/** @type {any} */ tool) => tool.runs);
  const options = tools.map(({ name, about }) =>
    h("option", { value: name, selected: name === "tap" }, `${name} · ${say(about)}`),
  );
  const select = h("select", { id: "tool" }, options);
  const inputs = h("div", { class: "arguments" });
  const outcome = h("div", { class: "outcome stack" });
  const screen = h("pre", { tabindex: 0 });
  let fields = form({});
  /** Which reading of the screen is shown, and so what its numbers mean. */
  let shown = 0;

  /** @param {{ text: string, reading: number }} view */
  const show = (view) => ((shown = view.reading), fill(screen, view.text));
  const look = () => post("/api/by-hand/look").then(show, (error) => fill(screen, messageOf(error)));
  function choose() {
    fields = form(tools[select.selectedIndex]?.parameters ?? {});
    fill(inputs, fields.nodes);
    fill(outcome);
  }

  async function run() {
    fill(outcome);
    try {
      let answer = await post("/api/by-hand/run", {
        tool: select.value,
        args: fields.changes(),
        reading: shown,
      });
      if (answer.approval) {
        const question = { approval: answer.approval };
        const title = t("Allow this step?", "允许这一步吗？");
        const allowed = await confirm(title, say(answer.said), t("Allow once", "允许一次"), "primary");
        answer = await post(allowed ? "/api/by-hand/approve" : "/api/by-hand/deny", question);
      }
      const still = answer.changed === false && t(" (the screen did not change)", "（屏幕没有变化）");
      fill(
        outcome,
        note(answer.done ? "good" : "bad", say(answer.said), still),
        answer.found && h("pre", {}, answer.found),
        answer.sent && h("a", { href: "#chat" }, t("What it brought is in the chat.", "结果已发到对话中。")),
      );
      if (answer.view) show(answer.view);
    } catch (error) {
      fill(outcome, note("bad", messageOf(error)));
    }
  }

  select.onchange = choose;
  choose();
  look();
  page.actions(iconButton("refresh", t("Read the screen again", "重新读取屏幕"), look));
  const submit = h("button", { class: "button primary" }, t("Run", "运行"));
  return [
    h(
      "form",
      { class: "stack", onsubmit: (event) => (event.preventDefault(), busy(submit, run)) },
      card(h("div", { class: "field" }, h("label", { for: "tool" }, t("Tool", "工具")), select), inputs),
      actions(submit),
      outcome,
    ),
    section(t("The screen, as a model sees it", "模型看到的屏幕"), card(screen)),
  ];
}
