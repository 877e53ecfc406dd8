import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { pref, setPref } from "../lib/prefs.js";
import { forgetSession } from "../lib/session.js";
import { list, row, section } from "../lib/ui.js";
import { say, t } from "../lib/words.js";

/** @param {import("../app.js").Page} page */
export default function more(page) {
  /** @param {string} name @param {string} label @param {Record<string, string>} choices */
  const picker = (name, label, choices) => {
    const options = Object.entries({ auto: t("Automatic", "跟随系统"), ...choices }).map(([value, text]) =>
      h("option", { value, selected: pref(name) === value }, text),
    );
    const select = h("select", { id: name, "aria-label": label }, options);
    select.onchange = async () => {
      setPref(name, select.value);
      await page.redraw();
      document.getElementById(name)?.focus();
    };
    return { title: label, end: select };
  };
  const signOut = () => call("DELETE", "/api/session").then(forgetSession);
  const others = page.pages.filter((entry) => entry.place === "more");
  return [
    list(
      others.map(({ icon, title, about, name }) =>
        row({ icon, title: say(title), detail: say(about), href: `#${name}` }),
      ),
    ),
    section(
      t("This browser", "此浏览器"),
      list(
        row({
          icon: "theme",
          ...picker("theme", t("Theme", "外观"), { light: t("Light", "浅色"), dark: t("Dark", "深色") }),
        }),
        row({ icon: "globe", ...picker("language", t("Language", "语言"), { en: "English", zh: "中文" }) }),
        row({ icon: "leave", title: t("Sign out", "退出登录"), action: signOut }),
      ),
    ),
    h("small", { class: "centred" }, `Tapline ${page.about.version}`),
  ];
}
