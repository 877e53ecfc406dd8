import { call } from "../lib/api.js";
import { confirmRemoval } from "../lib/confirm.js";
import { h } from "../lib/dom.js";
import { forgetDrafts, hasDraft } from "../lib/drafts.js";
import { pref, setPref } from "../lib/prefs.js";
import { forgetSession } from "../lib/session.js";
import { list, row, section } from "../lib/ui.js";
import { say, t } from "../lib/words.js";
import { groups } from "../pages.js";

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
  async function signOut() {
    const goes = [t("What you have typed in this browser and not saved", "在此浏览器中输入但尚未保存的内容")];
    const title = t("Sign out?", "要退出登录吗？");
    if (hasDraft() && !(await confirmRemoval(title, { goes, stays: [] }, t("Sign out", "退出登录")))) return;
    // Before the other tabs lose their session, and reload.
    forgetDrafts();
    await call("DELETE", "/api/session");
    forgetSession();
  }
  /** @param {import("../pages.js").Entry} entry */
  const link = ({ icon, title, about, name }) =>
    row({ icon, title: say(title), detail: say(about), href: `#${name}` });
  return [
    Object.entries(groups).map(([place, title]) =>
      section(say(title), list(page.pages.filter((entry) => entry.place === place).map(link))),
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
