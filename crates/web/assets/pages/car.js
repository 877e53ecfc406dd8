import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { stick, turned } from "../lib/stick.js";
import { pushToTalk } from "../lib/talk.js";
import { empty, iconButton } from "../lib/ui.js";
import { socketTo } from "../lib/session.js";
import { duration, t } from "../lib/words.js";

/** @import { Page } from "../app.js" */
/** @typedef {{ reached: boolean | null, ms: number, moving: string[], stopping: boolean, stop_refused: boolean }} Status */

/** The daemon stops a car whose page has been silent for several of these. */
const REPEAT_MS = 300;
const RECONNECT_MS = 1000;
const CAPTION_MS = 6000;
/** Which stick a key moves, and where to. @type {Record<string, [number, number]>} */
const KEYS = {
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
  ArrowLeft: [1, -1],
  ArrowRight: [1, 1],
  KeyW: [0, 1],
  KeyS: [0, -1],
  KeyA: [1, -1],
  KeyD: [1, 1],
};

/** @param {Status | null} status @returns {[string, string]} */
function describe(status) {
  if (!status) return ["bad", t("Reconnecting…", "正在重新连接…")];
  if (status.stop_refused) return ["bad", t("The car refuses to stop", "小车拒绝了停止指令")];
  if (status.reached === null) return ["plain", t("Looking for the car…", "正在寻找小车…")];
  if (status.reached) return ["good", `${t("Connected", "已连接")} · ${duration(status.ms)}`];
  if (status.stopping && status.moving.length) return ["bad", t("Stop not confirmed", "停止指令未确认")];
  return ["bad", t("No answer. Is this the car's Wi-Fi?", "小车无响应，请检查 Wi-Fi")];
}

/**
 * A socket that is open only while the page is in view, since its end stops the car.
 * @param {(status: Status | null) => void} show
 * @param {AbortSignal} signal
 */
function link(show, signal) {
  /** @type {WebSocket | undefined} */
  let socket;
  function connect() {
    const wanted = !document.hidden && !signal.aborted;
    if (!wanted) socket?.close();
    if (!wanted || socket) return;
    socket = socketTo("/api/car");
    socket.onmessage = (event) => show(JSON.parse(event.data));
    socket.onclose = () => {
      socket = undefined;
      show(null);
      setTimeout(connect, RECONNECT_MS);
    };
  }
  document.addEventListener("visibilitychange", connect, { signal });
  signal.addEventListener("abort", connect);
  connect();
  return (/** @type {unknown} */ input) =>
    socket?.readyState === WebSocket.OPEN && socket.send(JSON.stringify(input));
}

/** @param {string} href @param {import("../lib/icons.js").Icon} name @param {string} label */
const leave = (href, name, label) =>
  h("a", { class: "button round quiet", href, title: label, "aria-label": label }, icon(name));

/** @param {Page} page */
function controller({ signal }) {
  /** @type {Record<string, string>} */
  const names = {
    forward: t("Forward", "前进"),
    back: t("Back", "后退"),
    left: t("Left", "左转"),
    right: t("Right", "右转"),
    stop: t("Stop", "停止"),
  };
  /** @param {...string} directions @returns {[string, string][]} */
  const ends = (...directions) => directions.map((direction) => [direction, names[direction]]);
  const report = () => void send({ sticks: sticks.map(({ value }) => value) });
  const sticks = [
    stick("drive", t("Forward and back", "前进和后退"), ends("back", "forward"), report),
    stick("turn", t("Left and right", "左转和右转"), ends("left", "right"), report),
  ];
  const letGo = () => sticks.forEach((one) => one.letGo());
  const [signalLight, line] = [h("div", { role: "status" }), h("p", { class: "caption", role: "status" })];
  let [connected, fading] = [false, 0];

  /** @param {Status | null} status */
  function show(status) {
    // A stick that is held across a break must not start the car when the link returns.
    if (connected !== !!status) letGo();
    connected = !!status;
    const [tone, text] = describe(status);
    fill(signalLight, text).className = `link ${tone}`;
    for (const end of deck.querySelectorAll(".end"))
      end.classList.toggle("lit", !!status?.moving.includes(`${end.getAttribute("data-direction")}`));
  }
  /** @param {string} text */
  function caption(text, tone = "plain") {
    fill(line, text).className = `caption ${tone}`;
    clearTimeout(fading);
    fading = window.setTimeout(() => fill(line), CAPTION_MS);
  }
  const send = link(show, signal);
  const repeating = setInterval(report, REPEAT_MS);
  signal.addEventListener("abort", () => clearInterval(repeating));

  const stop = () => void (send("stop"), navigator.vibrate?.(30));
  // A second finger makes no click, and a click would wait for the lift.
  const stopButton = h("button", { type: "button", class: "stop-button", onpointerdown: stop }, names.stop);
  stopButton.onclick = (event) => void (event.detail || stop());
  /** @param {KeyboardEvent} event */
  function key(event) {
    const [[which, to] = [], down] = [KEYS[event.code], event.type === "keydown"];
    if (event.code === "Space" && down) stop();
    else if (which === undefined || to === undefined) return;
    else if (!down || !(event.repeat || event.metaKey || event.ctrlKey)) sticks[which].set(down ? to : 0);
    if (!event.metaKey && !event.ctrlKey) event.preventDefault();
  }
  addEventListener("keydown", key, { signal });
  addEventListener("keyup", key, { signal });
  addEventListener("blur", letGo, { signal });
  turned.addEventListener("change", letGo, { signal });

  const talk = pushToTalk(names, caption, signal);
  const inspect = iconButton("pulse", t("Voice details", "语音调试"), () => {
    talk.panel.hidden = !talk.panel.hidden;
    inspect.setAttribute("aria-pressed", `${!talk.panel.hidden}`);
  });
  const deck = h(
    "div",
    { class: "deck", oncontextmenu: (event) => event.preventDefault() },
    h(
      "header",
      {},
      h("div", {}, leave("#more", "back", t("Leave", "退出"))),
      signalLight,
      h("div", {}, inspect, leave("#settings/car", "settings", t("Car settings", "小车设置"))),
    ),
    sticks[0].element,
    h("div", { class: "middle" }, h("div", { class: "readout" }, talk.panel, line), stopButton, talk.button),
    sticks[1].element,
  );
  fill(signalLight, t("Looking for the car…", "正在寻找小车…")).className = "link plain";
  return deck;
}

/** @param {Page} page */
export default async function car(page) {
  if ((await get("/api/settings")).values.car.url.trim()) return controller(page);
  const how = t(
    "Join the car's Wi-Fi, then enter its address. It is usually http://192.168.4.1.",
    "先连接小车的 Wi-Fi，再填写它的地址，通常是 http://192.168.4.1。",
  );
  return empty(
    "car",
    t("No car yet", "还没有小车"),
    h("p", { class: "muted" }, how),
    h("a", { class: "button primary", href: "#settings/car" }, t("Set up the car", "设置小车")),
    h("a", { class: "button quiet", href: "#more" }, t("Back", "返回")),
  );
}
