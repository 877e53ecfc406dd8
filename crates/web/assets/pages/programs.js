// Letting other programs use the phone: the control API's switch, and lines that connect to it.

import { get, post } from "../lib/api.js";
import { confirm } from "../lib/confirm.js";
import { fill, h } from "../lib/dom.js";
import { changeDetector } from "../lib/live.js";
import { copyable } from "../lib/sharing.js";
import { actions, button, card, fold, list, note, row, section, toggle } from "../lib/ui.js";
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
  const view = h("div", { class: "sections" });
  let isRevealed = false;
  const hasChanged = changeDetector();
  const title = t("Let other programs use the phone", "允许其他程序使用手机");
  const detail = t("Only from this device. Risky steps still ask you.", "仅限本机。有风险的步骤仍会询问你。");
  const renew = t("New token", "生成新令牌");

  function cover() {
    const hint = t("They hold the token, so mind who can see your screen.", "其中含有访问令牌，请留意旁人。");
    const show = button(t("Show lines to copy", "显示可复制的命令"), reveal, {
      kind: "primary",
      icon: "eye",
    });
    return card(h("p", { class: "muted" }, hint), show);
  }
  async function draw() {
    const { enabled, port, why } = await get("/api/programs");
    const token = isRevealed && port && (await post("/api/programs/credentials")).token;
    // Drawing the same again would close what is being copied.
    if (!hasChanged([enabled, port, why, token])) return;
    const end = toggle(title, enabled, (on) => post("/api/settings", { api: { enabled: on } }));
    fill(
      view,
      list(row({ icon: "code", title, detail, end })),
      enabled && why && note("bad", say(why)),
      token ? linesToCopy(port, token, page.about.extensions.includes("device")) : !!port && cover(),
      enabled && actions(button(renew, rotate, { icon: "key" })),
    );
  }
  function reveal() {
    isRevealed = true;
    return draw();
  }
  async function rotate() {
    const warning = t("Programs that have the old one will be locked out.", "持有旧令牌的程序将无法再连接。");
    if (!(await confirm(renew, warning, renew))) return;
    await post("/api/programs/token");
    await reveal();
  }
  await page.follow(draw, "settings");
  return view;
}
