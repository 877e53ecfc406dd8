// Every section of the config file, from its schema.

import { get, post } from "../lib/api.js";
import { channelList } from "../lib/channels.js";
import { confirmRemoval } from "../lib/confirm.js";
import { h } from "../lib/dom.js";
import { readerOffer } from "../lib/reader.js";
import { settingsForm } from "../lib/settings-form.js";
import { button, list, note, row, section, toast } from "../lib/ui.js";
import { say, t } from "../lib/words.js";

/** @import { Page } from "../app.js" */
/** @import { Settings } from "../lib/settings-form.js" */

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
  reader: "eye",
};

/** @param {Page} page @param {Settings} settings @param {string} name */
async function sectionPage(page, settings, name) {
  /** @type {import("../lib/channels.js").Link[]} */
  const links = settings.channels.includes(name) ? (await get("/api/status")).channels : [];
  const running = links.some((link) => link.name === name);
  const { label, properties = {} } = settings.schema.properties[name];
  page.title(say(label) || name);

  /** @param {import("../lib/settings-form.js").Saved} answer */
  function saved(answer) {
    toast(t("Saved", "已保存"));
    // Through a forwarded port, the page's own port is not the daemon's.
    const port = answer.port === settings.port ? location.port : answer.port;
    if (answer.sign_in) location.replace(`//${location.hostname}:${port}${answer.sign_in}${location.hash}`);
    else if (settings.channels.includes(name)) location.hash = name === "cloud" ? "cloud" : "status";
    else return page.redraw();
  }

  async function remove() {
    const effects = {
      goes: [t("Its credentials. The bot stops answering there", "它的凭据。机器人不再在那里回复")],
      stays: [t("Its owners, their schedules and its past tasks", "它的主人、他们的定时任务以及历史任务")],
    };
    const title = t(`Disconnect ${say(label)}?`, `断开 ${say(label)}？`);
    if (!(await confirmRemoval(title, effects, t("Disconnect", "断开")))) return;
    const credentials = Object.keys(properties).filter(
      (key) => !properties[key].advanced && typeof settings.values[name][key] === "string",
    );
    saved(await post("/api/settings", { [name]: Object.fromEntries(credentials.map((key) => [key, ""])) }));
  }

  if (running) page.actions(button(t("Disconnect", "断开"), remove, { kind: "quiet small" }));
  const scanned = () => (toast(t("Saved", "已保存")), (location.hash = "status"));
  const form = settingsForm(page, settings, name, { running, saved, scanned });
  const rulesFault = name === "policy" && (await get("/api/rules-fault"));
  return [name === "reader" && (await readerOffer(page)), rulesFault && note("warn", say(rulesFault)), form];
}

/** @param {Page} page */
export default async function settingsPage(page) {
  /** @type {Settings} */
  const settings = await get("/api/settings");
  const sections = settings.schema.properties;
  if (Object.hasOwn(sections, page.args[0])) return sectionPage(page, settings, page.args[0]);

  /** @param {string} name */
  const link = (name) =>
    row({
      icon: ICONS[name] ?? "settings",
      title: say(sections[name].label) || name,
      detail: name === "model" && (settings.values.model.name || t("Not set", "未设置")),
      href: `#settings/${name}`,
    });
  const chats = section(t("Chat apps", "聊天应用"), await channelList(page, settings.channels, "#settings"));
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
