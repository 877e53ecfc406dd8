// Driving by hand on the live picture. It reports touches and keys; the daemon decides.

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { button, messageOf, toast } from "./ui.js";
import { say, t } from "./words.js";

/** @import { Frame } from "./mirror.js" */

/** A pointer that moves fewer CSS pixels than this has stayed in its place. */
const SLOP = 6;
const HOLD_MS = 500;
/** @type {Record<string, object>} */
const KEYS = {
  Enter: { key: "enter" },
  Escape: { key: "back" },
  Home: { key: "home" },
  ArrowUp: { swipe: "down" },
  ArrowDown: { swipe: "up" },
  ArrowLeft: { swipe: "right" },
  ArrowRight: { swipe: "left" },
};

/**
 * @param {HTMLImageElement} image
 * @param {() => Frame} shown
 * @param {(move: unknown, frame?: number) => Promise<unknown>} send
 */
function followPointer(image, shown, send) {
  /** @param {PointerEvent} event */
  const aim = ({ clientX, clientY }) => {
    const { left, top, width, height } = image.getBoundingClientRect();
    /** @param {number} part */
    const thousandths = (part) => Math.min(999, Math.max(0, Math.round(part * 1000)));
    return { point: { x: thousandths((clientX - left) / width), y: thousandths((clientY - top) / height) } };
  };
  /** @type {{ down: PointerEvent, frame?: number, movedAt?: number } | undefined} */
  let touch;
  image.onpointerdown = (down) => {
    if (down.button || !image.closest(".driven")) return;
    image.setPointerCapture(down.pointerId);
    touch = { down, frame: shown().frame };
  };
  image.onpointermove = ({ clientX, clientY, timeStamp }) => {
    if (touch && Math.hypot(clientX - touch.down.clientX, clientY - touch.down.clientY) > SLOP)
      touch.movedAt ??= timeStamp;
  };
  image.onpointercancel = () => void (touch = undefined);
  image.oncontextmenu = () => !image.closest(".driven");
  image.onpointerup = (up) => {
    if (!touch) return;
    const { down, frame, movedAt } = touch;
    touch = undefined;
    const holds = (movedAt ?? up.timeStamp) - down.timeStamp > HOLD_MS;
    if (movedAt === undefined) return send(holds ? { hold: aim(down) } : { tap: aim(down) }, frame);
    const ms = Math.max(80, Math.round(up.timeStamp - movedAt));
    return send({ drag: { from: aim(down), to: { at: aim(up) }, ms, holds } }, frame);
  };
}

/** @param {HTMLImageElement} image @param {() => Frame} shown */
export function hands(image, shown) {
  const isDriven = () => image.closest(".driven");
  /** @param {unknown} move */
  const ask = (move, frame = shown().frame) => post("/api/hands/move", { move, frame: frame ?? 0 });
  /** @param {unknown} move @param {number} [frame] */
  const send = (move, frame) => ask(move, frame).catch((error) => toast(messageOf(error), "bad"));
  followPointer(image, shown, send);
  image.tabIndex = 0;
  image.onkeydown = (event) => {
    if (!KEYS[event.key] || !isDriven()) return;
    event.preventDefault();
    send(KEYS[event.key]);
  };
  let scrolling = false;
  image.onwheel = async (event) => {
    if (!isDriven()) return;
    event.preventDefault();
    if (scrolling || !event.deltaY) return;
    scrolling = true;
    await send({ swipe: event.deltaY > 0 ? "up" : "down" });
    // A wheel goes on for a while after its turn.
    setTimeout(() => (scrolling = false), HOLD_MS);
  };

  /** @param {"type" | "secret"} kind @param {string} label @param {string} action */
  function field(kind, label, action) {
    const type = kind === "secret" ? "password" : "text";
    const input = h("input", { type, "aria-label": label, placeholder: label, autocomplete: "off" });
    const go = button(
      action,
      async () => {
        const sent = input.value;
        await ask({ [kind]: sent });
        // What has been typed meanwhile stays.
        if (input.value === sent) input.value = "";
      },
      { kind: "small" },
    );
    const onsubmit = (/** @type {Event} */ event) => (event.preventDefault(), go.click());
    return { input, go, form: h("form", { onsubmit }, input, go) };
  }
  const text = field("type", t("Text", "文字"), t("Type", "输入"));
  const secret = field("secret", t("Secret", "密码"), t("Type secret", "输入密码"));
  /** Never busy, since each press counts. @param {string} label @param {unknown} move */
  const key = (label, move) => button(label, () => void send(move), { kind: "quiet small" });
  const keys = [
    key(t("Back", "返回"), { key: "back" }),
    key(t("Home", "桌面"), { key: "home" }),
    key(t("Apps", "多任务"), { key: "recents" }),
    key(t("Enter", "回车"), { key: "enter" }),
  ];
  const look = button("", () => ask("look"), { kind: "small" });
  const done = button("", () => post("/api/hands/hand-back"), { kind: "primary small" });
  const hint = h("small", { role: "status" });
  const entry = h(
    "div",
    { class: "entry" },
    text.form,
    secret.form,
    hint,
    h("div", { class: "ending" }, look, done),
  );

  function update() {
    const { locked, secret_field: name, no_secrets, private: hidden } = shown();
    secret.input.disabled = secret.go.disabled = !!no_secrets;
    fill(look, hidden ? t("Ask to see it", "申请显示") : t("Wake", "唤醒"));
    // A swipe on the picture does not scroll the page, so the fields come into view by themselves.
    entry.classList.toggle("typing", !!locked || typeof name === "string");
    const target = locked
      ? t("The phone is locked: a secret is tried as its PIN.", "手机已锁定，密码将用于解锁。")
      : name && t(`A secret goes into “${name}”.`, `密码会输入到“${name}”。`);
    fill(hint, say(no_secrets) || target || t("Tap or drag on the picture.", "在画面上点按或拖动。"));
  }
  return {
    view: h("div", { class: "hands" }, h("div", { class: "keys" }, keys), entry),
    update,
    /** @param {boolean} isHandOver */
    begin(isHandOver) {
      fill(done, isHandOver ? t("Done, go on", "完成并继续") : t("Hand back", "交还"));
      if (!secret.input.isConnected) secret.input.value = "";
      update();
    },
  };
}
