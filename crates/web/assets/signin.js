// Earning a session key, with a link's code or with the token.

import { fill, h } from "./lib/dom.js";
import { lang } from "./lib/prefs.js";
import { keepSessionKey, sessionKey } from "./lib/session.js";
import { t } from "./lib/words.js";

/**
 * Returns why it was refused, or nothing.
 * @param {string} query
 * @param {string} authorization
 * @returns {Promise<string | undefined>}
 */
async function requestSession(query, authorization) {
  const headers = { authorization, "accept-language": lang() };
  const response = await fetch(`/api/signin${query}`, { method: "POST", headers }).catch(() => null);
  if (!response) return t("Tapline cannot be reached.", "无法连接 Tapline。");
  const { session, error } = await response.json();
  if (session) keepSessionKey(session);
  return error?.message;
}

/** @param {string | undefined} linkFault @param {() => void} done */
function tokenForm(linkFault, done) {
  const token = h("input", {
    id: "token",
    type: "password",
    required: true,
    autocomplete: "current-password",
  });
  const fault = h("small", { class: "fault", role: "alert" });
  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    // A header carries bytes.
    const bytes = String.fromCharCode(...new TextEncoder().encode(token.value.trim()));
    const refusal = await requestSession("", `Bearer ${bytes}`);
    if (refusal) fill(fault, refusal);
    else done();
  }
  return h(
    "main",
    { class: "gate stack" },
    h("img", { src: "/icon.svg", alt: "" }),
    h("h1", {}, t("Sign in to Tapline", "登录 Tapline")),
    h(
      "p",
      { class: "muted" },
      linkFault && `${linkFault} `,
      t("Get a link from the app, under More, or by running ", "请在应用的“更多”中获取登录链接，或运行 "),
      h("code", {}, "tapline console"),
      t(".", "。"),
    ),
    h(
      "form",
      { class: "card", onsubmit },
      h(
        "div",
        { class: "field" },
        h("label", { for: "token" }, t("Or enter the token", "或输入访问令牌")),
        token,
        fault,
      ),
      h("button", { class: "button primary" }, t("Sign in", "登录")),
    ),
  );
}

/** Follows the link in the address, or asks for the token. It ends once this browser has a key. */
export async function signIn() {
  const byLink = new URLSearchParams(location.search).has("code");
  const linkFault = byLink ? await requestSession(location.search, `Session ${sessionKey()}`) : undefined;
  if (location.pathname === "/signin") history.replaceState(null, "", `/${location.hash}`);
  if (sessionKey() && !linkFault) return;
  await new Promise((done) =>
    fill(
      document.body,
      tokenForm(linkFault, () => done(null)),
    ),
  );
}
