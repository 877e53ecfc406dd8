// The browsers that are signed in.

import { call, get } from "./api.js";
import { confirm } from "./confirm.js";
import { fill } from "./dom.js";
import { badge, iconButton, list, row } from "./ui.js";
import { day, t, time } from "./words.js";

/** @typedef {{ id: string, user_agent: string, address: string, signed_in: string, last_used: string }} Device */

// Each claims to be those after it too, so the first match counts.
const BROWSERS = { Tapline: "Tapline", Edg: "Edge", Firefox: "Firefox", Chrome: "Chrome", Safari: "Safari" };
const SYSTEMS = {
  Android: "Android",
  iPhone: "iPhone",
  iPad: "iPad",
  Windows: "Windows",
  Macintosh: "Mac",
  CrOS: "ChromeOS",
  Linux: "Linux",
};

/** @param {string} userAgent */
function deviceName(userAgent) {
  /** @param {Record<string, string>} names */
  const nameIn = (names) => Object.entries(names).find(([mark]) => userAgent.includes(mark))?.[1];
  return [nameIn(BROWSERS) ?? t("A browser", "浏览器"), nameIn(SYSTEMS)].filter(Boolean).join(" · ");
}

/** @param {Device} device @param {boolean} own */
function deviceRow({ id, user_agent, address, signed_in, last_used }, own) {
  const name = deviceName(user_agent);
  async function signOut() {
    const title = t(`Sign ${name} out?`, `让 ${name} 退出登录？`);
    const text = t(
      "Its open pages stop at once. It needs a new link or the token to get back in.",
      "它打开的页面会立即失效，再次登录需要新的链接或访问令牌。",
    );
    if (await confirm(title, text, t("Sign out", "退出登录"))) await call("DELETE", `/api/sessions/${id}`);
  }
  const since = `${day(signed_in)} ${time(signed_in)}`;
  const used = `${day(last_used)} ${time(last_used)}`;
  return row({
    icon: /Android|iPhone/.test(user_agent) ? "phone" : "globe",
    title: [name, " ", own && badge(t("This one", "本设备"))],
    detail: t(
      `${address} · signed in ${since} · used ${used}`,
      `${address} · 登录于 ${since} · 使用于 ${used}`,
    ),
    end: !own && iconButton("leave", t(`Sign ${name} out`, `让 ${name} 退出登录`), signOut),
  });
}

/** @param {import("../app.js").Page} page */
export async function deviceList(page) {
  const rows = list();
  async function draw() {
    /** @type {{ devices: Device[], own: string }} */
    const { devices, own } = await get("/api/sessions");
    fill(
      rows,
      devices.map((device) => deviceRow(device, device.id === own)),
    );
  }
  await page.follow(draw, "sessions");
  return rows;
}
