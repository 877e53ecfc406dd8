// The chat with the user's own server. `#cloud/ID` opens it at that message.

import { call, get, post } from "../lib/api.js";
import { channelRow } from "../lib/channels.js";
import { composer } from "../lib/composer.js";
import { confirmRemoval } from "../lib/confirm.js";
import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { coalesced } from "../lib/live.js";
import { empty, iconButton, list } from "../lib/ui.js";
import { day, t, time } from "../lib/words.js";

/** @typedef {{ id: number, at: string, kind: string, text: string }} Line */

/** @param {Line} line */
function bubble({ at, kind, text }) {
  /** @type {Record<string, [import("../lib/icons.js").Icon, string]>} */
  const remarks = {
    unsent: ["clock", t("Waiting to be sent", "等待发送")],
    withheld: ["alert", t("Not sent: the server was changed", "未发送：服务器已更换")],
    push: ["bolt", t("Push", "推送")],
    error: ["alert", t("Error from the server", "服务器报错")],
  };
  const remark = remarks[kind];
  return h(
    "div",
    { class: `message ${kind} ${["sent", "unsent", "withheld"].includes(kind) ? "mine" : ""}` },
    h("div", { class: "bubble", title: time(at) }, h("p", {}, text)),
    remark && h("small", { class: "figures-line" }, icon(remark[0]), `${remark[1]} · ${time(at)}`),
  );
}

async function erase() {
  const effects = {
    goes: [t("All that was sent and received here", "这里已收发的全部消息")],
    stays: [t("Messages that are still to be sent", "尚未发出的消息")],
  };
  if (await confirmRemoval(t("Erase this chat?", "清除这段对话？"), effects, t("Erase", "清除")))
    await call("DELETE", "/api/cloud");
}

/** @param {import("../app.js").Page} page */
export default async function cloud(page) {
  const first = await get("/api/cloud");
  if (!first.link) {
    const about = t(
      "It can answer you here, and push notifications.",
      "它可以在这里回复你，也可以向手机推送通知。",
    );
    const setUp = h("a", { class: "button primary", href: "#settings/cloud" }, t("Set it up", "去设置"));
    return empty(
      "globe",
      t("Chat with your own server", "与你自己的服务器对话"),
      h("p", { class: "muted" }, about),
      setUp,
    );
  }
  const hello = empty("globe", t("Nothing has been said yet", "还没有消息"));
  const [log, trouble] = [h("div", { class: "log", role: "log" }, hello), h("div", { class: "trouble" })];
  /** @type {Map<number, HTMLElement>} */
  const shown = new Map();
  let [from, lastDay] = [0, ""];

  /** @param {{ link: import("../lib/channels.js").Link | null, lines: Line[] }} news */
  function draw({ link, lines }) {
    if (!link) return page.redraw();
    fill(trouble, link.state !== "connected" && list(channelRow(page, link, "#settings/cloud")));
    for (const line of lines) {
      const [old, fresh] = [shown.get(line.id), bubble(line)];
      if (old?.classList.contains(line.kind)) continue;
      shown.set(line.id, fresh);
      hello.remove();
      if (!old && lastDay !== day(line.at))
        log.append(h("small", { class: "centred" }, (lastDay = day(line.at))));
      if (old) old.replaceWith(fresh);
      else log.append(fresh);
    }
    // Only a line that is still to be sent can change.
    from = lines.find((line) => line.kind === "unsent")?.id ?? lines.at(-1)?.id ?? from;
  }

  const load = coalesced(async () => draw(await get(`/api/cloud?from=${from}`)));
  for (const topic of ["cloud", "status", "connected"]) page.on(topic, load);
  page.on("cloud-erased", page.redraw);
  page.actions(iconButton("trash", t("Erase this chat", "清除这段对话"), erase));
  draw(first);
  const wanted = shown.get(Number(page.args[0]));
  wanted?.classList.add("wanted");
  // By then the page is in the document.
  setTimeout(() => wanted?.scrollIntoView({ block: "center" }));

  const history = h("div", { class: "scroller", tabindex: 0 }, log);
  /** @param {string} text */
  const send = (text) => post("/api/cloud", { text }).then(() => history.scrollTo(0, 0));
  const input = composer("cloud", t("Message to your server", "发消息给服务器"), send);
  return h("div", { class: "talk" }, trouble, history, h("div", { class: "dock" }, input));
}
