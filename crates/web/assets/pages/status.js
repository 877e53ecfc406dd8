import { call, get, post } from "../lib/api.js";
import { channelName, channelRow } from "../lib/channels.js";
import { fill, h } from "../lib/dom.js";
import { field } from "../lib/form.js";
import { coalesced } from "../lib/live.js";
import { pairing } from "../lib/pairing.js";
import { button, confirm, dialog, figures, fold, iconButton, list, row, section, toast } from "../lib/ui.js";
import { count, say, t } from "../lib/words.js";

/** @import { Page } from "../app.js" */
/** @import { Link } from "../lib/channels.js" */
/** @typedef {{ channel: string, id: string, name: string, from_config?: boolean }} Owner */

/** @param {Page} page @param {Link[]} channels */
async function addOwner(page, channels) {
  const open = new AbortController();
  const added = () => (sheet.close(), toast(t("A new owner was added", "已添加新的主人")));
  const names = channels.map((link) => link.name);
  const channel = field("channel", { enum: names, label: ["Chat app", "聊天应用"] }, names[0]);
  const id = field("id", { type: "string", label: ["User id", "用户 ID"] });
  const add = () =>
    post("/api/owners", { channel: channel.read(), id: id.read() }).catch((error) => id.blame(error.message));
  const sheet = dialog(
    t("Add an owner", "添加主人"),
    await pairing(page, open.signal, added),
    fold(t("Add by id instead", "改用 ID 添加"), channel.node, id.node, button(t("Add", "添加"), add)),
  );
  sheet.addEventListener("close", () => open.abort());
}

/** @param {Page} page @param {Owner} owner */
function ownerRow(page, { channel, id, name, from_config }) {
  const title = name || id;
  async function remove() {
    const text = t(
      "The bot stops obeying them, and their tasks end.",
      "机器人将不再听从此人，其任务也会终止。",
    );
    if (await confirm(t(`Remove ${title}?`, `移除 ${title}？`), text, t("Remove", "移除")))
      await call("DELETE", "/api/owners", { channel, id });
  }
  const detail = [
    channelName(page, channel),
    name && id,
    from_config && t("listed in the settings", "写在设置中"),
  ];
  return row({
    icon: "person",
    title,
    detail: detail.filter(Boolean).join(" · "),
    ...(from_config
      ? { href: `#settings/${channel}` }
      : { end: iconButton("trash", t(`Remove ${title}`, `移除 ${title}`), remove) }),
  });
}

/** @param {Page} page */
export default async function status(page) {
  const view = h("div", { class: "sections" });
  const draw = coalesced(async () => {
    const { channels, model, phone, phone_fault, owners, usage } = await get("/api/status");
    const { steps, model_calls, input, output } = usage.today;
    fill(
      view,
      list(
        row({
          icon: "phone",
          tone: phone ? "good" : "bad",
          title: phone?.name ?? t("The phone cannot be reached", "无法连接手机"),
          detail: phone ? `Android ${phone.android}` : say(phone_fault),
        }),
        row({
          icon: "spark",
          tone: model ? "good" : "warn",
          title: model ?? t("No model is set", "还没有设置模型"),
          detail: model ? t("Model", "模型") : t("Only simple orders work", "目前只能执行简单指令"),
          href: "#settings/model",
        }),
      ),
      section(
        t("Today", "今天"),
        figures(
          [count(steps), t("Steps", "步骤")],
          [count(model_calls), t("Model calls", "模型调用")],
          [count(input + output), t("Tokens", "Token")],
        ),
      ),
      section(
        t("Chat apps", "聊天应用"),
        list(
          channels.map((/** @type {Link} */ link) => channelRow(page, link, `#settings/${link.name}`)),
          row({
            icon: "plus",
            tone: "plain",
            title: t("Add a chat app", "添加聊天应用"),
            href: "#settings/channels",
          }),
        ),
      ),
      channels.length + owners.length > 0 &&
        section(
          t("Owners", "主人"),
          list(
            owners.map((/** @type {Owner} */ owner) => ownerRow(page, owner)),
            channels.length > 0 &&
              row({
                icon: "plus",
                tone: "plain",
                title: t("Add an owner", "添加主人"),
                action: () => addOwner(page, channels),
              }),
          ),
          h("small", {}, t("The bot obeys these people and nobody else.", "机器人只听从这些人的指令。")),
        ),
    );
  });
  page.on("status", draw);
  page.on("connected", draw);
  page.on("happening", ({ kind }) => (kind === "owners_changed" || kind === "ended") && draw());
  await draw();
  return view;
}
