import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { DESKTOP, press, sees } from "./rig.js";
import { scenario } from "./scenario.js";

scenario("the lines for other programs work as shown", DESKTOP, async (rig) => {
  const { page } = rig;
  await rig.api("/api/settings", { api: { enabled: true, port: 0, token: `it's "my" $own token` } });
  await rig.ready("#programs");
  await press(page, "Show lines to copy");
  await sees(page, "Read the screen");
  const lines = await page.locator(".copyable span").allTextContents();
  const [screen, home] = lines
    .filter((line) => line.startsWith("curl"))
    .map((line) => JSON.parse(execSync(line, { env: { PATH: process.env.PATH }, encoding: "utf8" })));
  assert.match(screen.text, /Settings/);
  assert.ok(home.done);

  const { url, headers } = JSON.parse(lines.find((line) => line.includes('"servers"')) ?? "").servers.phone;
  const params = {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  };
  const reply = await fetch(url, {
    method: "POST",
    headers: {
      ...headers,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params }),
  });
  assert.match(await reply.text(), /serverInfo/);
});

scenario("the side bar shows a part once it is in use, and More shows all", DESKTOP, async (rig) => {
  const { page } = rig;
  await rig.ready("#more");
  const sideBar = () => page.locator("nav a").allInnerTexts();
  assert.deepEqual(await sideBar(), ["Chat", "Tasks", "Status", "Settings", "Tools", "Audit", "More"]);
  await page.locator("main").getByRole("link", { name: "Car" }).waitFor();
  await rig.api("/api/library/scripts", { name: "one", text: "#home" });
  await rig.open("#chat");
  await page.getByRole("group", { name: "Automation" }).getByRole("link", { name: "Scripts" }).waitFor();
});

scenario(
  "in Chinese, the system's errors are in Chinese too",
  { ...DESKTOP, locale: "zh-CN" },
  async (rig) => {
    const { page } = rig;
    await page.goto(`${rig.link}#settings/network`);
    await page.getByText("高级").click();
    await page.locator("[name=ca_file]").fill(`${rig.configFile}.missing`);
    await press(page, "保存");
    await sees(page, "文件或文件夹不存在，错误码 2");
  },
);
