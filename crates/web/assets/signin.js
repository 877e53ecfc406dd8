import { fill, h } from "./lib/dom.js";
import { lang } from "./lib/prefs.js";
import { t } from "./lib/words.js";

const token = h("input", { id: "token", type: "password", required: true, autocomplete: "current-password" });
const fault = h("small", { class: "fault", role: "alert" });

/** @param {SubmitEvent} event */
async function signIn(event) {
  event.preventDefault();
  // A header carries bytes.
  const bytes = String.fromCharCode(...new TextEncoder().encode(token.value.trim()));
  const headers = { authorization: `Bearer ${bytes}`, "accept-language": lang() };
  const response = await fetch("/api/session", { method: "POST", headers }).catch(() => null);
  if (response?.ok) return location.pathname === "/signin" ? location.replace("/") : location.reload();
  fill(
    fault,
    response ? (await response.json()).error.message : t("Tapline cannot be reached.", "无法连接 Tapline。"),
  );
}

const usedLink = new URLSearchParams(location.search).has("code");
fill(
  document.body,
  h(
    "main",
    { class: "gate stack" },
    h("img", { src: "/icon.svg", alt: "" }),
    h("h1", {}, t("Sign in to Tapline", "登录 Tapline")),
    h(
      "p",
      { class: "muted" },
      usedLink && t("That link is used or has expired. ", "这个链接已用过或已过期。"),
      t("Get a link from the app, under More, or by running ", "请在应用的“更多”中获取登录链接，或运行 "),
      h("code", {}, "tapline console"),
      t(".", "。"),
    ),
    h(
      "form",
      { class: "card", onsubmit: signIn },
      h(
        "div",
        { class: "field" },
        h("label", { for: "token" }, t("Or enter the token", "或输入访问令牌")),
        token,
        fault,
      ),
      h("button", { class: "button primary" }, t("Sign in", "登录")),
    ),
  ),
);
