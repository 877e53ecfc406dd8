import { call, get, post } from "../lib/api.js";
import { channelName, channelRow } from "../lib/channels.js";
import { fill, h } from "../lib/dom.js";
import { coalesced } from "../lib/live.js";
import { keepDraft } from "../lib/drafts.js";
import { field } from "../lib/form.js";
import { confirmOwnerRemoval } from "../lib/owners.js";
import { pairing } from "../lib/pairing.js";
import { button, dialog, figures, fold, iconButton, list, row, section, toast } from "../lib/ui.js";
import { count, say, t } from "../lib/words.js";

/** @import { Page } from "../app.js" */
/** @import { Words } from "../lib/words.js" */
/** @import { Link } from "../lib/channels.js" */
/** @typedef {{ channel: string, id: string, name: string, from_config?: boolean, fault?: Words }} Owner */

/** @param {Page} page @param {Link[]} channels */
async function addOwner(page, channels) {
  const open = new AbortController();
  const added = () => (sheet.close(), toast(t("A new owner was added", "已添加新的主人")));
  const names = channels.map((link) => link.name);
  const channel = field("channel", { enum: names, label: ["Chat app", "聊天应用"] }, names[0]);
  const id = field("id", { type: "string", label: ["User id", "用户 ID"] });
  const draft = keepDraft("new-owner", { channel: channel.input, id: id.input });
  const add = () =>
    post("/api/owners", { channel: channel.read(), id: id.read() }).then(draft.discard, (error) =>
      id.blame(error.message),
    );
  const sheet = dialog(
    t("Add an owner", "添加主人"),
    await pairing(page, open.signal, added),
    fold(t("Add by id instead", "改用 ID 添加"), channel.node, id.node, button(t("Add", "添加"), add)),
  );
  sheet.addEventListener("close", () => open.abort());
}

/** @param {Page} page @param {Owner} owner */
function ownerRow(page, { channel, id, name, from_config, fault }) {
  const title = name || id;
  async function remove() {
    if (await confirmOwnerRemoval({ channel, id, name }))
      await call("DELETE", "/api/owners", { channel, id });
  }
  const detail = [
    channelName(page, channel),
    name && id,
    from_config && t("listed in the settings", "写在设置中"),
    say(fault),
  ];
  return row({
    icon: "person",
    tone: fault ? "bad" : undefined,
    title,
    detail: detail.filter(Boolean).join(" · "),
    ...(from_config
      ? { href: `#settings/${channel}` }
      : { end: iconButton("trash", t(`Remove ${title}`, `移除 ${title}`), remove) }),
  });
}

/**
 * Green only if its last call was answered.
 * @param {string | null} name @param {{ Ok?: null, Err?: Words } | null} health
 */
function modelRow(name, health) {
  const link = { icon: /** @type {const} */ ("spark"), href: "#settings/model" };
  if (!name) {
    const detail = t("Only simple orders work", "目前只能执行简单指令");
    return row({ ...link, tone: "warn", title: t("No model is set", "还没有设置模型"), detail });
  }
  if (health?.Err) return row({ ...link, tone: "bad", title: name, detail: say(health.Err) });
  const detail = health ? t("Its last call was answered", "上次调用正常") : t("Not called yet", "尚未调用");
  return row({ ...link, tone: health ? "good" : "plain", title: name, detail });
}

/** A real phone has a make and model, which need no translation. @param {string} name */
function phoneName(name) {
  /** @type {Record<string, string>} */
  const chinese = {
    "Simulated phone": "模拟手机",
    "Simulated TV": "模拟电视",
    "Recorded phone": "录制的手机",
  };
  return t(name, chinese[name] ?? name);
}

/** @param {Page} page */
export default async function status(page) {
  const view = h("div", { class: "sections" });
  /** @type {import("../lib/words.js").Words | null} */
  let rulesFault = null;
  async function draw() {
    const { channels, model, model_health, phone, phone_fault, owners, usage } = await get("/api/status");
    const { steps, model_calls, input, output } = usage.today;
    fill(
      view,
      list(
        row({
          icon: "phone",
          tone: phone ? "good" : "bad",
          title: phone ? phoneName(phone.name) : t("The phone cannot be reached", "无法连接手机"),
          detail: phone ? `Android ${phone.android}` : say(phone_fault),
        }),
        modelRow(model, model_health),
        rulesFault &&
          row({
            icon: "shield",
            tone: "warn",
            title: say(page.about.labels.policy),
            detail: say(rulesFault),
            href: "#settings/policy",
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
  }
  const redraw = coalesced(draw);
  async function checkRules() {
    const before = rulesFault;
    rulesFault = await get("/api/rules-fault");
    if (rulesFault || before) await redraw();
  }
  await Promise.all([
    page.follow(redraw, "status", "owners_changed", "ended"),
    page.follow(checkRules, "settings"),
  ]);
  return view;
}
