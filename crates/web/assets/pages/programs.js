// Letting other programs use the phone: the control API's switch, and lines that connect to it.

import { get, post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { copyable } from "../lib/sharing.js";
import { actions, button, card, confirm, fold, list, note, row, section, toggle } from "../lib/ui.js";
import { say, t } from "../lib/words.js";

/** @param {string} text */
const shellWord = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
/** @param {unknown} value */
const json = (value) => JSON.stringify(value, null, 2);

/** Each client's name, where its text goes, and that text. @param {string} origin @param {string} token */
function mcpClients(origin, token) {
  const url = `${origin}/mcp`;
  const headers = { Authorization: `Bearer ${token}` };
  const header = shellWord(`Authorization: ${headers.Authorization}`);
  const onStdio = { command: "tapline", args: ["mcp"], env: { TAPLINE_URL: origin, TAPLINE_TOKEN: token } };
  const codex = `[mcp_servers.phone]\nurl = ${json(url)}\nhttp_headers = { Authorization = ${json(headers.Authorization)} }`;
  return [
    [
      "Claude Code",
      t("Run in a terminal", "在终端中运行"),
      `claude mcp add --transport http phone ${url} --header ${header}`,
    ],
    [
      "Claude Desktop",
      t(
        "claude_desktop_config.json; needs the tapline command",
        "claude_desktop_config.json；需要安装 tapline 命令",
      ),
      json({ mcpServers: { phone: onStdio } }),
    ],
    ["Codex", "~/.codex/config.toml", codex],
    ["Cursor", "~/.cursor/mcp.json", json({ mcpServers: { phone: { url, headers } } })],
    ["Gemini CLI", "~/.gemini/settings.json", json({ mcpServers: { phone: { httpUrl: url, headers } } })],
    ["VS Code", ".vscode/mcp.json", json({ servers: { phone: { type: "http", url, headers } } })],
  ];
}

/** @param {number} port @param {string} token @param {boolean} onPhone */
function linesToCopy(port, token, onPhone) {
  const origin = `http://127.0.0.1:${port}`;
  const curl = `curl -sS -H ${shellWord(`Authorization: Bearer ${token}`)} ${origin}`;
  const clients = mcpClients(origin, token).map(([name, where, text]) =>
    fold(name, h("small", {}, where), copyable(text, "lines")),
  );
  return [
    onPhone &&
      section(
        t("On a computer, run this first", "在电脑上使用前，请先运行"),
        card(copyable(`adb forward tcp:${port} tcp:${port}`)),
      ),
    section(
      "curl",
      card(
        h("small", {}, t("Read the screen", "读取屏幕")),
        copyable(`${curl}/screen`, "lines"),
        h("small", {}, t("Go to the home screen", "回到桌面")),
        copyable(`${curl}/tools/press_key -d '{"key": "home"}'`, "lines"),
      ),
    ),
    section("MCP", card(clients)),
    section(t("Token", "访问令牌"), card(copyable(token))),
  ];
}

/** @param {import("../app.js").Page} page */
export default async function programs(page) {
  const { enabled, port, why } = await get("/api/programs");
  const title = t("Let other programs use the phone", "允许其他程序使用手机");
  const detail = t("Only from this device. Risky steps still ask you.", "仅限本机。有风险的步骤仍会询问你。");
  const end = toggle(title, enabled, (on) =>
    post("/api/settings", { api: { enabled: on } }).then(page.redraw),
  );
  const reveal = button(t("Show lines to copy", "显示可复制的命令"), show, { kind: "primary", icon: "eye" });
  const hint = t("They hold the token, so mind who can see your screen.", "其中含有访问令牌，请留意旁人。");
  const lines = h("div", { class: "sections" }, port && card(h("p", { class: "muted" }, hint), reveal));
  async function show() {
    const { token, port } = await post("/api/programs/credentials");
    fill(lines, linesToCopy(port, token, page.about.extensions.includes("device")));
  }
  const renew = t("New token", "生成新令牌");
  async function rotate() {
    const warning = t("Programs that have the old one will be locked out.", "持有旧令牌的程序将无法再连接。");
    if (!(await confirm(renew, warning, renew))) return;
    await post("/api/programs/token");
    await (port ? show() : page.redraw());
  }
  return [
    list(row({ icon: "code", title, detail, end })),
    enabled && why && note("bad", say(why)),
    lines,
    enabled && actions(button(renew, rotate, { icon: "key" })),
  ];
}
