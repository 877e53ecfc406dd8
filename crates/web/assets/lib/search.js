// A list of names, with a search box once it is long.

import { fill, h } from "./dom.js";
import { list, row } from "./ui.js";
import { t } from "./words.js";

const SEARCH_FROM = 10;
const MOST_SHOWN = 200;

/** @param {string[]} names @param {(name: string) => HTMLElement} rowOf */
export function searchableList(names, rowOf) {
  const rows = list();
  const label = t("Search", "搜索");
  const search = h("input", { type: "search", "aria-label": label, placeholder: label });
  function draw() {
    const wanted = search.value.trim().toLowerCase();
    const found = names.filter((name) => name.toLowerCase().includes(wanted));
    const more = found.length - MOST_SHOWN;
    fill(
      rows,
      found.slice(0, MOST_SHOWN).map(rowOf),
      more > 0 && row({ title: t(`${more} more: search to find them`, `另有 ${more} 个，请搜索`) }),
      !found.length && row({ title: t("None found", "没有找到") }),
    );
  }
  search.oninput = draw;
  draw();
  return h("div", { class: "stack" }, names.length >= SEARCH_FROM && search, rows);
}
