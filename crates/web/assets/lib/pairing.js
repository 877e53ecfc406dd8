// The code that makes someone an owner, until it is used, runs out or is no longer shown.

import { call, get, post } from "./api.js";
import { channelName, channelRow } from "./channels.js";
import { fill, h } from "./dom.js";
import { coalesced, on } from "./live.js";
import { copyable, qr } from "./sharing.js";
import { button, list, note } from "./ui.js";
import { t } from "./words.js";

/**
 * @param {import("../app.js").Page} page
 * @param {AbortSignal} signal
 * @param {() => unknown} paired
 */
export async function pairing(page, signal, paired) {
  const view = h("div", { class: "stack centred" });
  let code = "";
  let minutes = 0;
  let timer = 0;
  let owners = Infinity;

  const draw = coalesced(async () => {
    // In this order, so that a code that has just been used is not taken for an expired one.
    const { open, links } = await post("/api/pairing/links", { code });
    const status = await get("/api/status");
    if (status.owners.length > owners) return paired();
    owners = status.owners.length;
    if (!open)
      return fill(
        view,
        note("warn", t("This code no longer works.", "这个配对码已失效。")),
        button(t("New code", "重新生成"), renew),
      );
    /** @type {import("./channels.js").Link[]} */
    const unready = status.channels.filter((/** @type {any} */ link) => link.state !== "connected");
    /** @param {{ channel: string, url: string, qr: import("./sharing.js").Qr }} link */
    const shortcut = (link) => {
      const name = channelName(page, link.channel);
      const open = { class: "button", href: link.url, target: "_blank", rel: "noreferrer" };
      return h(
        "div",
        { class: "stack" },
        qr(link.qr, t(`QR code for ${name}`, `${name} 二维码`)),
        h("a", open, t(`Open in ${name}`, `在 ${name} 中打开`)),
      );
    };
    fill(
      view,
      h(
        "p",
        { class: "muted" },
        t("Send this to your bot in a direct chat.", "请私聊你的机器人，发送下面这句话。"),
      ),
      copyable(`/pair ${code}`, "large"),
      links.map(shortcut),
      unready.length > 0 && list(unready.map((link) => channelRow(page, link, `#settings/${link.name}`))),
      h("small", {}, t(`It works once, within ${minutes} minutes.`, `${minutes} 分钟内有效，只能使用一次。`)),
    );
  });

  async function renew() {
    ({ code, minutes } = await post("/api/pairing"));
    clearTimeout(timer);
    timer = window.setTimeout(draw, minutes * 60_000);
    if (signal.aborted) withdraw();
    else await draw();
  }

  /** A code that nobody can see must not make an owner. */
  function withdraw() {
    clearTimeout(timer);
    if (code) call("DELETE", "/api/pairing", { code }, { keepalive: true });
  }

  // The owner leaves this page to send the code, so the news may come as a reconnection.
  for (const topic of ["status", "connected"]) on(topic, draw, signal);
  on("gateway", ({ kind }) => ["owners_changed", "pairing_changed"].includes(kind) && draw(), signal);
  signal.addEventListener("abort", withdraw);
  addEventListener("pagehide", withdraw, { signal });
  await renew();
  return view;
}
