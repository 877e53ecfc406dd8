// The phone's screen. It is read when something has happened and only while it is in view.

import { request } from "./api.js";
import { fill, h } from "./dom.js";
import { coalesced } from "./live.js";
import { button, messageOf } from "./ui.js";
import { t } from "./words.js";

/** @param {import("../app.js").Page} page */
export function mirror(page) {
  const image = h("img", { alt: t("The phone's screen", "手机屏幕") });
  const glass = h("div", { class: "glass" });
  const refresh = coalesced(async () => {
    if (!glass.offsetParent) return;
    try {
      const picture = await (await request("/api/screen.jpg")).blob();
      URL.revokeObjectURL(image.src);
      image.src = URL.createObjectURL(picture);
      if (!image.isConnected) fill(glass, image);
    } catch (error) {
      fill(glass, h("small", {}, messageOf(error)));
    }
  });
  const sight = new IntersectionObserver(refresh);
  sight.observe(glass);
  page.on("gateway", ({ kind, event }) => (kind === "ended" || event?.changed) && refresh());
  page.on("connected", refresh);
  page.signal.addEventListener("abort", () => (sight.disconnect(), URL.revokeObjectURL(image.src)));
  return h(
    "div",
    { class: "mirror" },
    glass,
    button(t("Refresh", "刷新"), refresh, { kind: "quiet small", icon: "refresh" }),
  );
}
