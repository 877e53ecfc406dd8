// The phone's live picture. Its socket is open only while the picture is in view.

import { get, post } from "./api.js";
import { fill, h } from "./dom.js";
import { socketTo } from "./session.js";
import { button } from "./ui.js";
import { say, t } from "./words.js";

/** @import { Words } from "./words.js" */
/** @typedef {{ frame?: number, jpeg?: string, why?: Words, locked?: boolean, private?: boolean, secret_field?: string, no_secrets?: Words }} Frame */

/** @param {import("../app.js").Page} page */
export function mirror(page) {
  const image = h("img", { alt: t("The phone's screen", "手机屏幕"), draggable: "false" });
  const glass = h("div", { class: "glass" });
  const takeOver = button(t("Take over", "接管"), () => post("/api/hands/take-over"), {
    kind: "quiet small",
  });
  const view = h("div", { class: "mirror" }, glass, takeOver);
  /** @type {Frame} */
  let shown = {};
  /** @type {WebSocket | undefined} */
  let socket;
  /** @type {ReturnType<typeof import("./hands.js").hands> | undefined} */
  let controls;

  /** @param {Frame} frame */
  async function show(frame) {
    if (frame.jpeg) {
      URL.revokeObjectURL(image.src);
      image.src = URL.createObjectURL(new Blob([Uint8Array.from(atob(frame.jpeg), (c) => c.charCodeAt(0))]));
      await image.decode().catch(() => {});
      if (image.parentNode !== glass) fill(glass, image);
    } else fill(glass, h("small", {}, say(frame.why)));
    shown = frame;
    controls?.update();
  }

  function connect() {
    const isSeen = glass.offsetParent && !document.hidden && !page.signal.aborted;
    if (!isSeen) return socket?.close();
    if (socket && socket.readyState <= WebSocket.OPEN) return;
    const opened = (socket = socketTo("/api/hands/picture"));
    opened.onmessage = async ({ data }) => {
      await show(JSON.parse(data));
      if (opened.readyState === WebSocket.OPEN) opened.send('"next"');
    };
  }

  page.follow(async () => {
    const { driver, hand_over } = await get("/api/activity");
    if (driver) controls ??= (await import("./hands.js")).hands(image, () => shown);
    view.classList.toggle("driven", !!driver);
    const below = driver && controls ? controls.view : takeOver;
    // Putting it in again would take the focus from a field that is being typed in.
    if (view.lastChild !== below) view.lastChild?.replaceWith(below);
    controls?.begin(hand_over);
  }, "hands_changed");
  const sight = new IntersectionObserver(connect);
  sight.observe(glass);
  document.addEventListener("visibilitychange", connect, { signal: page.signal });
  page.on("connected", connect);
  page.signal.addEventListener(
    "abort",
    () => (sight.disconnect(), connect(), URL.revokeObjectURL(image.src)),
  );
  return view;
}
