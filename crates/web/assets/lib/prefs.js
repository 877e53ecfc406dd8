// What this browser remembers. Each preference is "auto" until it is set.

const dark = matchMedia("(prefers-color-scheme: dark)");

/** @param {string} name */
export const pref = (name) => localStorage.getItem(name) ?? "auto";

/** @param {string} name @param {string} value */
export function setPref(name, value) {
  localStorage.setItem(name, value);
  apply();
}

export function lang() {
  const tag = pref("language") === "auto" ? navigator.language : pref("language");
  return tag.toLowerCase().startsWith("zh") ? "zh" : "en";
}

function apply() {
  const root = document.documentElement;
  root.dataset.theme = pref("theme") === "auto" ? (dark.matches ? "dark" : "light") : pref("theme");
  root.lang = lang() === "zh" ? "zh-CN" : "en";
}

dark.addEventListener("change", apply);
apply();
