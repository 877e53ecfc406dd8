// Opening the console in another browser, here or across the local network.

import { call, get, post } from "../lib/api.js";
import { deviceList } from "../lib/devices.js";
import { fill, h } from "../lib/dom.js";
import { copyable, qr } from "../lib/sharing.js";
import { button, card, list, note, row, section, toggle } from "../lib/ui.js";
import { t } from "../lib/words.js";

/** @param {{ here: string, lan: { url: string, qr: import("../lib/sharing.js").Qr }[] }} links @param {boolean} lanIsOpen */
function linkSections({ here, lan }, lanIsOpen) {
  const unencrypted = t(
    "Traffic is not encrypted. Use it only on a network that you trust.",
    "传输未加密，请只在可信的网络中使用。",
  );
  const lasting = t(
    "Each link signs one browser in, once, within 30 minutes. “New links” revokes all that are unused.",
    "每个链接 30 分钟内有效，只能用来登录一次。“换新链接”会使所有未用过的链接失效。",
  );
  return [
    lanIsOpen &&
      section(
        t("On another device", "在其他设备上打开"),
        lan.length
          ? card(
              qr(lan[0].qr, t("QR code of the link", "链接的二维码")),
              lan.map(({ url }) => copyable(url)),
            )
          : note("warn", t("This device is on no network.", "此设备没有连接网络。")),
        h("small", {}, unencrypted),
      ),
    section(
      t("In another browser on this device", "在本机的其他浏览器中打开"),
      card(copyable(here)),
      h("small", {}, lasting),
    ),
  ];
}

/** @param {import("../app.js").Page} page */
export default async function access(page) {
  const { lan } = await get("/api/status");
  page.on("status", async () => (await get("/api/status")).lan.open !== lan.open && page.redraw());
  const title = t("Local network", "局域网访问");
  const detail = lan.always
    ? t("Always open, as the settings say", "已在设置中设为始终开放")
    : t(
        `Switches itself off after ${lan.idle_minutes} idle minutes`,
        `闲置 ${lan.idle_minutes} 分钟后自动关闭`,
      );
  const end = toggle(title, lan.open, (open) => post("/api/lan", { open }).then(page.redraw));
  end.disabled = lan.always;
  const links = h("div", { class: "sections" });
  const drawLinks = async () => fill(links, linkSections(await post("/api/links"), lan.open));
  // A sign-in has used one of them up, and a restart all.
  await page.follow(drawLinks, "sessions", "links");
  const renew = () => call("DELETE", "/api/links");
  page.actions(button(t("New links", "换新链接"), renew, { kind: "quiet small" }));
  return [
    list(row({ icon: "wifi", title, detail, end })),
    links,
    section(t("Signed in", "已登录的设备"), await deviceList(page)),
  ];
}
