// Setting a channel up by its vendor's QR code.

import { call, get, post } from "./api.js";
import { fill, h } from "./dom.js";
import { field } from "./form.js";
import { changeDetector, coalesced, on } from "./live.js";
import { qr } from "./sharing.js";
import { busy, button, dialog, note } from "./ui.js";
import { say, t } from "./words.js";

/** @typedef {{ url: string, qr: import("./sharing.js").Qr }} Code */

/** @param {string} name @param {Code} code */
const showCode = (name, code) => [
  qr(code.qr, t(`QR code for ${name}`, `${name}二维码`)),
  h("p", {}, t(`Scan this with ${name}, and confirm there.`, `请用${name}扫码，并在其中确认。`)),
  h(
    "small",
    {},
    t(
      "Whoever scans becomes an owner. If the app is on this phone, scan a screenshot, or open the console on another device.",
      "扫码的人将成为主人。如果应用就在这部手机上，可以截图后扫描，或在其他设备上打开控制台。",
    ),
  ),
];

/** @param {string} name @param {boolean} wrong */
function askForDigits(name, wrong) {
  const label = t(`The digits that ${name} shows`, `${name}上显示的数字`);
  const digits = field("digits", { type: "string", label: [label, label] });
  digits.input.setAttribute("inputmode", "numeric");
  const submit = h("button", { class: "button primary" }, t("Confirm", "确认"));
  const send = () => post("/api/scan", { digits: digits.read() });
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => (event.preventDefault(), busy(submit, send));
  if (wrong) digits.blame(t("Those were not the digits. Try again.", "数字不对，请重新输入。"));
  return h("form", { class: "stack", onsubmit }, digits.node, submit);
}

/**
 * @param {string} name The vendor's.
 * @param {() => Promise<Code | null>} start Null if it was refused, and that has been shown.
 * @param {(owned: boolean) => unknown} done
 */
export async function scan(name, start, done) {
  const code = await start();
  if (!code) return;
  const [view, open] = [h("div", { class: "stack" }), new AbortController()];
  const sheet = dialog(t(`Connect ${name}`, `连接${name}`), view);
  const closed = new Promise((settle) => sheet.addEventListener("close", settle)).then(() => {
    open.abort();
    return call("DELETE", "/api/scan");
  });
  const again = async () => (sheet.close(), await closed, scan(name, start, done));
  let hasChanged = changeDetector();
  const draw = coalesced(async () => {
    const now = await get("/api/scan");
    // Drawing the same again would wipe what is being typed.
    if (open.signal.aborted || !hasChanged(now)) return;
    if (now.stage === "done") return (sheet.close(), done(now.owned));
    if (now.stage === "waiting") fill(view, h("div", { class: "stack centred" }, showCode(name, code)));
    else if (now.stage === "digits")
      fill(view, askForDigits(name, now.wrong)).querySelector("input")?.focus();
    else fill(view, note("warn", say(now.why)), button(t("New code", "重新获取"), again));
  });
  on("scan", () => ((hasChanged = changeDetector()), draw()), open.signal);
  on("connected", draw, open.signal);
  await draw();
}
