// A script's lines, with their numbers, repeat blocks and mistakes beside them.

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { button, note } from "./ui.js";
import { say, t } from "./words.js";

/** @typedef {{ from: number, to: number, times: number }} Block */
/** @typedef {{ line: number, why: import("./words.js").Words }} Mistake */

const CHECK_AFTER_MS = 250;
const FEWEST_LINES = 8;
const MOST_NAMED = 5;
const STARTERS = [
  '#tap ""',
  "#type ",
  "#launch ",
  "#swipe 500,1500,500,500",
  "#wait 1000",
  '#expect ""',
  "#back",
];

/** @param {string} text */
export function scriptEditor(text) {
  const area = h("textarea", {
    "aria-label": t("Steps", "步骤"),
    placeholder: t('#launch Settings\n#tap "Display"', '#launch 设置\n#tap "显示"'),
    wrap: "off",
    spellcheck: "false",
    autocapitalize: "off",
  });
  const gutter = h("div", { class: "gutter", "aria-hidden": "true" });
  const faults = h("div");
  /** @type {{ blocks: Block[], mistakes: Mistake[] }} */
  let known = { blocks: [], mistakes: [] };
  let timer = 0;

  function drawGutter() {
    const count = area.value.split("\n").length;
    area.rows = Math.max(count + 1, FEWEST_LINES);
    const rows = Array.from({ length: count }, (_, index) => index + 1).map((line) => {
      const around = known.blocks.filter(({ from, to }) => from <= line && line <= to).reverse();
      const bars = around.map(({ from, to, times }) =>
        h(
          "i",
          { class: `${line === from ? "opens" : ""} ${line === to ? "closes" : ""}` },
          line === from && `×${times}`,
        ),
      );
      const wrong = known.mistakes.some((mistake) => mistake.line === line);
      return h("div", { class: wrong && "wrong" }, h("span", {}, line), bars);
    });
    fill(gutter, rows);
  }

  async function check() {
    const text = area.value;
    // Saving checks again, and says so if the daemon cannot be reached.
    const found = text.trim() && (await post("/api/script-check", { text }).catch(() => null));
    if (text !== area.value) return;
    known = found || { blocks: [], mistakes: [] };
    const named = known.mistakes
      .slice(0, MOST_NAMED)
      .map(({ line, why }) => h("p", {}, t(`Line ${line}: `, `第 ${line} 行：`), say(why)));
    fill(faults, named.length > 0 && note("bad", named));
    drawGutter();
  }

  function changed() {
    drawGutter();
    clearTimeout(timer);
    timer = window.setTimeout(check, CHECK_AFTER_MS);
  }

  /** The whole lines that the selection touches. */
  function selectedLines() {
    const { value, selectionStart, selectionEnd } = area;
    const end = value.indexOf("\n", Math.max(selectionStart, selectionEnd - 1));
    return [value.slice(0, selectionStart).lastIndexOf("\n") + 1, end < 0 ? value.length : end];
  }

  /** @param {string} line */
  function add(line) {
    const [start, end] = selectedLines();
    area.setRangeText(start === end ? line : `\n${line}`, end, end, "end");
    if (line.endsWith('""')) area.selectionStart = area.selectionEnd -= 1;
    area.focus();
    area.dispatchEvent(new Event("input"));
  }

  function repeat() {
    const [start, end] = selectedLines();
    const inside = area.value.slice(start, end).replace(/^/gm, "  ");
    area.setRangeText(`#repeat_start\n${inside}\n#repeat_end 2`, start, end, "end");
    area.focus();
    area.dispatchEvent(new Event("input"));
  }

  area.value = text;
  area.oninput = changed;
  drawGutter();
  check();
  const starters = STARTERS.map((line) => button(line.split(" ")[0], () => add(line), { kind: "small" }));
  const tools = h(
    "div",
    { class: "starters" },
    button(t("Repeat", "重复"), repeat, { kind: "small", icon: "refresh" }),
    starters,
  );
  return {
    area,
    element: h("div", { class: "stack" }, h("div", { class: "script" }, gutter, area), faults, tools),
  };
}
