// Every section of the config file, from its schema.

import { get, post } from "../lib/api.js";
import { monogram } from "../lib/channels.js";
import { h } from "../lib/dom.js";
import { editor } from "../lib/editor.js";
import { badge, button, confirm, list, row, section, toast } from "../lib/ui.js";
import { say, t } from "../lib/words.js";

/** @import { Page } from "../app.js" */
/** @import { Settings } from "../lib/editor.js" */

/** @type {Record<string, import("../lib/icons.js").Icon>} */
const ICONS = {
  android: "phone",
  model: "spark",
  gateway: "list",
  agent: "bolt",
  tools: "tool",
  network: "globe",
  console: "lock",
  api: "code",
  voice: "mic",
  speech: "mic",
  car: "car",
  policy: "shield",
};

/** @param {Page} page @param {Settings} settings @param {string} name @param {boolean} running */
function one(page, settings, name, running) {
  const { label, properties = {} } = settings.schema.properties[name];
  page.title(say(label) || name);

  /** @param {import("../lib/editor.js").Saved} answer */
  function saved(answer) {
    toast(t("Saved", "已保存"));
    // Through a forwarded port, the page's own port is not the daemon's.
    const port = answer.port === settings.port ? location.port : answer.port;
    if (answer.sign_in) location.replace(`//${location.hostname}:${port}${answer.sign_in}${location.hash}`);
    else if (settings.channels.includes(name)) location.hash = name === "cloud" ? "cloud" : "status";
    else return page.redraw();
  }

  async function remove() {
    const text = t(
      "Its credentials are erased, and the bot stops answering there.",
      "将删除它的凭据，机器人不再在那里回复。",
    );
    if (
      !(await confirm(t(`Disconnect ${say(label)}?`, `断开 ${say(label)}？`), text, t("Disconnect", "断开")))
    )
      return;
    const credentials = Object.keys(properties).filter(
      (key) => !properties[key].advanced && typeof settings.values[name][key] === "string",
    );
    saved(await post("/api/settings", { [name]: Object.fromEntries(credentials.map((key) => [key, ""])) }));
  }

  if (running) page.actions(button(t("Disconnect", "断开"), remove, { kind: "quiet small" }));
  const scanned = () => (toast(t("Saved", "已保存")), (location.hash = "status"));
  return editor(settings, name, { running, saved, scanned });
}

/** @param {Page} page */
export default async function settingsPage(page) {
  /** @type {[Settings, { channels: { name: string }[] }]} */
  const [settings, status] = await Promise.all([get("/api/settings"), get("/api/status")]);
  const sections = settings.schema.properties;
  /** @param {string} name */
  const running = (name) => status.channels.some((link) => link.name === name);
  if (Object.hasOwn(sections, page.args[0])) return one(page, settings, page.args[0], running(page.args[0]));

  /** @param {string} name */
  const link = (name) =>
    row({
      ...(settings.channels.includes(name)
        ? { start: monogram(page, name) }
        : { icon: ICONS[name] ?? "settings" }),
      title: say(sections[name].label) || name,
      detail: name === "model" && (settings.values.model.name || t("Not set", "未设置")),
      end: running(name) && badge(t("On", "已启用"), "good"),
      href: `#settings/${name}`,
    });
  const chats = section(t("Chat apps", "聊天应用"), list(settings.channels.map(link)));
  if (page.args[0] === "channels") return (page.title(t("Add a chat app", "添加聊天应用")), chats);
  if (!page.about.extensions.includes("device")) delete sections.android;
  const others = Object.keys(sections).filter(
    (name) => name !== "model" && !settings.channels.includes(name) && sections[name].properties,
  );
  return [
    list(link("model"), row({ icon: "play", title: t("Guided set-up", "设置向导"), href: "#setup" })),
    chats,
    section(t("Everything else", "其他"), list(others.map(link))),
    h(
      "small",
      { class: "centred" },
      t(
        "Changes apply at once, and are saved in channels.toml.",
        "修改立即生效，并保存在 channels.toml 中。",
      ),
    ),
  ];
}
