// What the Android app may do, as the system reports it now.

import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { copyable } from "../lib/sharing.js";
import { actions, badge, button, card, fold, list, note, row, section } from "../lib/ui.js";
import { say, t } from "../lib/words.js";

/** @import { Icon } from "../lib/icons.js" */
/** @import { Words } from "../lib/words.js" */

/**
 * @typedef {object} Device
 * @property {string[]} granted
 * @property {boolean} connected The accessibility service runs, and is not merely switched on.
 * @property {boolean} uses_shizuku
 * @property {boolean} restores_accessibility
 * @property {[string, string] | null} autostart What to switch on this maker's phones.
 * @property {[string, string] | null} pop_ups Likewise.
 * @property {number} sdk
 * @property {boolean} testing
 * @property {Check[]} checks The results of the last test.
 * @property {string} report
 */

/**
 * @typedef {object} Check
 * @property {[string, string]} name
 * @property {"passed" | "failed" | "skipped"} status
 * @property {number} ms
 * @property {[string, string]} advice
 */

/** @param {string} grant */
const ask = (grant) => post("/api/device", { grant });

/** @param {string} grant */
const opener = (grant) => button(t("Open", "打开"), () => ask(grant), { kind: "small" });

/** @param {import("../app.js").Page} page */
export default async function device(page) {
  page.on("device", page.redraw);
  page.on("connected", page.redraw);
  /** @type {Device} */
  const state = await get("/api/device");
  const { granted, connected, uses_shizuku, autostart, pop_ups, sdk } = state;
  const needed = [uses_shizuku ? "shizuku" : "accessibility", "battery", "notifications"];

  /** @param {string} grant @param {Icon} icon @param {string} title @param {string} why */
  const item = (grant, icon, title, why, on = granted.includes(grant)) =>
    on
      ? row({ icon, title, detail: why, end: badge(t("On", "已开启"), "good"), action: () => ask(grant) })
      : row({
          icon,
          tone: needed.includes(grant) ? "warn" : undefined,
          title,
          detail: why,
          end: button(t("Allow", "开启"), () => ask(grant).then(page.redraw), { kind: "small primary" }),
        });
  const accessibility = item(
    "accessibility",
    "eye",
    t("Accessibility", "无障碍服务"),
    granted.includes("accessibility") && !connected
      ? t(
          "Switched on, but not running. Switch it off and on again.",
          "已开启但没有运行，请关闭后再打开一次。",
        )
      : t("To read the screen, tap and type.", "用于读取屏幕、点击和输入。"),
    connected,
  );
  const shizuku = item(
    "shizuku",
    "code",
    "Shizuku",
    sdk < 30 && !uses_shizuku
      ? t("For screenshots and the Enter key before Android 11.", "Android 11 之前，截图和回车键需要它。")
      : t("Another way to drive the phone, chosen in Settings.", "另一种操作手机的方式，可在设置中选择。"),
  );
  const ready = uses_shizuku ? granted.includes("shizuku") : connected;

  return [
    ready
      ? note("good", t("Tapline can use this phone.", "Tapline 已可以操作这部手机。"))
      : note(
          "warn",
          t("Allow the first of these, and Tapline can work.", "开启下面第一项，Tapline 即可工作。"),
        ),
    list(
      uses_shizuku ? shizuku : accessibility,
      item(
        "battery",
        "bolt",
        t("Battery", "电池"),
        t("To stay connected while the screen is off.", "用于在熄屏后保持连接。"),
      ),
      autostart &&
        row({
          icon: "refresh",
          title: t("Autostart", "自启动"),
          detail: say(autostart),
          end: opener("autostart"),
        }),
      pop_ups &&
        row({
          icon: "play",
          title: t("Pop-ups and lock screen", "后台弹出与锁屏显示"),
          detail: say(pop_ups),
          end: opener("pop_ups"),
        }),
      item(
        "notifications",
        "chat",
        t("Notifications", "通知"),
        t("For Stop, questions and alerts.", "用于显示停止按钮、询问和提醒。"),
      ),
    ),
    ready &&
      page.about.fresh &&
      actions(h("a", { class: "button primary", href: "#setup" }, t("Continue", "继续"))),
    sdk >= 33 && !ready && card(restrictedHelp()),
    testSection(state),
    section(
      t("Optional", "可选"),
      list(
        item(
          "files",
          "download",
          t("Files", "文件"),
          t("To send you files from the shared folders.", "用于把可访问文件夹中的文件发给你。"),
        ),
        item(
          "listener",
          "eye",
          t("Notification access", "通知使用权"),
          t(
            "To read and answer notifications, once switched on under Tools.",
            "用于读取和回复通知，还需在“工具”中开启。",
          ),
        ),
        item(
          "sms",
          "send",
          t("SMS", "短信"),
          t(
            "To send an SMS that you approve, once switched on under Tools.",
            "用于发送经你批准的短信，还需在“工具”中开启。",
          ),
        ),
        item(
          "microphone",
          "mic",
          t("Microphone", "麦克风"),
          t("For spoken tasks and the car.", "用于语音下达任务和控制小车。"),
        ),
        item(
          "assistant",
          "spark",
          t("Default assistant", "默认助理"),
          t("To speak a task with the assistant gesture.", "用助理手势即可语音下达任务。"),
        ),
        uses_shizuku ? accessibility : shizuku,
        state.restores_accessibility &&
          item(
            "secure_settings",
            "refresh",
            t("Secure settings", "安全设置"),
            t(
              "To switch accessibility back on after a force-stop. Granted through Shizuku or adb.",
              "用于在强行停止后重新开启无障碍服务，需通过 Shizuku 或 adb 授予。",
            ),
          ),
      ),
    ),
    lockSection(await get("/api/device/pin")),
  ];
}

/** @param {{ stored: "none" | "ready" | "failed", problem: Words | null }} pin */
function lockSection({ stored, problem }) {
  /** @param {string} action */
  const send = (action) => () => post("/api/device/pin", { action });
  const about = {
    none: t(
      "Tapline wakes the screen and clears a swipe lock. Behind a PIN, a task that needs the screen waits for you, unless you let Tapline enter the PIN.",
      "Tapline 能点亮屏幕并解除滑动锁。设有锁屏密码时，需要屏幕的任务会等你解锁，除非你允许 Tapline 输入密码。",
    ),
    ready: t(
      "Tapline enters the PIN for your orders and for the schedules that you allow, and locks the phone again afterwards.",
      "执行你的指令和你允许的定时任务时，Tapline 会输入锁屏密码，结束后重新锁屏。",
    ),
    failed: t(
      "The stored PIN did not unlock the phone, so Tapline has forgotten it. Enter it anew to switch unlocking on again.",
      "保存的锁屏密码未能解锁手机，已被删除。重新输入即可再次开启自动解锁。",
    ),
  };
  const enter = stored === "ready" ? t("Change the PIN", "更换密码") : t("Enter the PIN", "输入锁屏密码");
  return section(
    t("While locked", "锁屏时"),
    card(
      stored === "none"
        ? h("p", { class: "muted" }, about.none)
        : note(stored === "ready" ? "good" : "warn", about[stored]),
      problem && note("bad", say(problem)),
      actions(
        stored !== "none" && button(t("Switch off", "关闭"), send("forget")),
        button(enter, send("enter")),
      ),
    ),
  );
}

/** @param {Device} state */
function testSection({ testing, checks, report }) {
  const start = button(t("Test this phone", "测试这部手机"), () => post("/api/device/test"), {
    kind: "primary",
  });
  const share = button(t("Share the report", "分享报告"), () => post("/api/device/share"));
  const about = t(
    "Tapline reads, taps, types and scrolls on a test screen of its own, takes a screenshot and opens Settings. It takes under a minute and changes nothing of yours.",
    "Tapline 会在自己的测试页面上读取、点击、输入和滚动，然后截图并打开“设置”。用时不到一分钟，不会改动你的任何内容。",
  );
  return section(
    t("Test", "测试"),
    h(
      "div",
      { class: "stack" },
      checks.length > 0 && list(checks.map(checkRow)),
      card(
        h("p", { class: "muted" }, about),
        testing ? note("plain", t("Testing…", "正在测试…")) : actions(share, start),
        fold(
          t("What the report holds", "报告的内容"),
          h("p", {}, t("No keys, messages or screen text.", "不含密钥、消息或屏幕文字。")),
          copyable(report, "prose"),
        ),
      ),
    ),
  );
}

/** @param {Check} check */
function checkRow({ name, status, ms, advice }) {
  const badges = {
    passed: badge(`${ms} ms`, "good"),
    failed: badge(t("Failed", "失败"), "bad"),
    skipped: badge(t("Skipped", "已跳过")),
  };
  return row({ title: say(name), detail: say(advice), end: badges[status] });
}

function restrictedHelp() {
  const steps = [
    t("Try the switch once, and close the message.", "先点一次开关，并关闭弹出的提示。"),
    t("Open App info, then the ⋮ menu.", "打开“应用信息”，点右上角的 ⋮ 菜单。"),
    t("Choose “Allow restricted settings”, and try again.", "选择“允许受限制的设置”，然后重试。"),
  ];
  return fold(
    t("Is the switch greyed out?", "开关是灰色的？"),
    steps.map((step, index) => h("p", {}, `${index + 1}. ${step}`)),
    actions(button(t("App info", "应用信息"), () => ask("app_info"))),
  );
}
