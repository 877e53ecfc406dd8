import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { answer, DESKTOP, order, PHONE, press, sees, until } from "./rig.js";
import { scenario } from "./scenario.js";

/** A server that takes connections and never answers. */
async function silentServer() {
  const server = createServer((socket) =>
    socket
      .on("error", () => {})
      .resume()
      .unref(),
  ).unref();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { server, address: `127.0.0.1:${port}` };
}

scenario("a Test that hangs ends at Cancel, or when a value changes", DESKTOP, async (rig) => {
  const { page } = rig;
  const { server, address } = await silentServer();
  await rig.ready("#settings/model");
  await page.getByLabel("Base URL").fill(`http://${address}/v1`);
  await page.getByLabel("API key").fill("sk-another-key");
  for (const end of [() => press(page, "Cancel"), () => page.getByLabel("Model name").fill("other")]) {
    const [[socket]] = await Promise.all([once(server, "connection"), press(page, "Test")]);
    await Promise.all([once(socket, "close"), end()]);
    assert.equal(await page.locator(".outcome *, [aria-busy]").count(), 0);
  }
});

scenario(
  "a refused key and a stopped chat app show, by their labels",
  { ...PHONE, locale: "zh-CN" },
  async (rig) => {
    const { page, settings } = rig;
    await rig.ready("#status");
    await sees(page, "尚未调用");
    rig.command("do", "markup");
    await page.locator(".row:has(.tile.good)", { hasText: settings.model.name }).waitFor();
    await rig.api("/api/settings", {
      model: { api_key: "sk-wrong" },
      telegram: { ...settings.telegram, token: "1:wrong" },
    });
    await rig.api("/api/chat", { text: "markup" });
    await page.locator(".row:has(.tile.bad)", { hasText: "“模型 › API 密钥”" }).waitFor();
    await sees(page, "模拟手机");
    await rig.open("#chat");
    await sees(page, "Check “Model › API key”");
    await page.locator("main a[href^='#tasks/']").last().click();
    await page.locator(".card", { has: page.locator(".badge"), hasText: "“Model › API key”" }).waitFor();
    for (const hash of ["#setup/channel", "#settings"]) {
      await rig.open(hash);
      await sees(page, "已停止");
      assert.doesNotMatch(await page.locator("main").innerText(), /telegram\.token/);
    }
  },
);

scenario("a pairing code lives exactly as long as it is shown", DESKTOP, async (rig) => {
  const { page } = rig;
  await rig.connectTelegram();
  await rig.ready("#status");
  await press(page, "Add an owner");
  await sees(page, /^\/pair /);
  await rig.restart();
  await sees(page, "This code no longer works");
  await press(page, "New code");
  let code = (await page.getByText(/^\/pair /).innerText()).split(" ")[1];
  const works = async () => (await rig.api("/api/pairing/links", { code })).open;
  assert.ok(await works());
  await press(page, "Close");
  await until(async () => !(await works()));

  const tab = await rig.tab("#status");
  await press(tab, "Add an owner");
  code = (await tab.getByText(/^\/pair /).innerText()).split(" ")[1];
  assert.ok(await works());
  await tab.reload();
  await until(async () => !(await works()));
});

scenario("someone paired and listed goes when taken off the list", DESKTOP, async (rig) => {
  const { page } = rig;
  await rig.connectTelegram();
  await rig.api("/api/owners", { channel: "telegram", id: "7" });
  await rig.connectTelegram("7");
  await rig.ready("#settings/telegram");
  await page.getByText("Advanced").click();
  await page.getByLabel("Owners").fill("");
  await press(page, "Save");
  await answer(page, "Remove");
  await sees(page, "Add an owner");
  assert.deepEqual((await rig.api("/api/status")).owners, []);
});

scenario(
  "closed questions lose their buttons, and the timeline has the owner's part",
  DESKTOP,
  async (rig) => {
    const { page } = rig;
    await rig.ready("#chat");
    await order(page, "please ask me");
    await sees(page, "Which size");
    await press(page, "Pause");
    await press(page, "Resume");
    await order(page, "large");
    await page.locator(".figures-line").click();
    for (const text of ["Paused", "Resumed", "The owner's answer"]) await sees(page, text);

    await rig.open("#chat");
    await order(page, "Every day at 8:55, open Clock");
    await page.locator("fieldset:enabled").waitFor();
    await rig.api("/api/chat", { text: "/deny" });
    await page.locator("fieldset:disabled").waitFor();
    await page.locator(".figures-line").nth(1).click();
    await sees(page, "Refused");

    await rig.api("/api/settings", { api: { enabled: true, port: 0 } });
    const { port, token } = await rig.api("/api/programs/credentials", {});
    const asked = {
      method: "POST",
      headers: { authorization: `Bearer ${token}` },
      body: '{"text": "Heating on?"}',
    };
    await fetch(`http://127.0.0.1:${port}/ask`, asked);
    await rig.open("#chat");
    await page.locator("fieldset:enabled").waitFor();
    await rig.restart();
    await page.locator("fieldset:enabled").waitFor({ state: "detached" });
  },
);

scenario("each result leads to its own task, and Audit repeats no row", DESKTOP, async (rig) => {
  const { page } = rig;
  await rig.ready("#chat");
  // Paused, they then end close together with the same figures.
  await rig.api("/api/activity/pause", {});
  for (let count = 0; count < 4; count++) await rig.api("/api/chat", { text: "#tpa" });
  await rig.api("/api/activity/resume", {});
  await page.locator(".figures-line").nth(3).waitFor();
  const links = await page
    .locator(".figures-line")
    .evaluateAll((all) => all.map((one) => one.getAttribute("href")));
  assert.equal(new Set(links).size, 4);

  rig.command("do", "#repeat_start\n#wait 1\n#repeat_end 110");
  await rig.open("#audit");
  const total = () =>
    rig
      .api("/api/audit")
      .then(
        async ({ entries }) =>
          entries.length + (await rig.api(`/api/audit?after=${entries.at(-1).at}`)).entries.length,
      );
  const before = await total();
  await rig.api("/api/by-hand/run", { tool: "wait", args: { ms: 1 } });
  await press(page, "Show older");
  await page.getByRole("button", { name: "Show older" }).waitFor({ state: "detached" });
  assert.equal(await page.locator(".row").count(), before);
});

scenario("Audit has corrections, all of an approval, and says where /always applied", PHONE, async (rig) => {
  const { page } = rig;
  await rig.ready("#chat");
  await press(page, "Watch the demo");
  await press(page, "Always for them");
  await sees(page, "Done by a routine");
  await until(async () => !(await rig.api("/api/activity")).running);
  await order(page, "#launch Messages\n#tap Mom\n#type See you at six\n#tap Send");
  await sees(page, "ran to its end: 4 steps");
  await order(page, "please ask me");
  await sees(page, "Which size");
  await press(page, "Pause");
  await page.getByRole("button", { name: "Resume", exact: true }).first().waitFor();
  await order(page, "large");
  await order(page, "and make it blue");
  await sees(page, "Noted for the running task");
  await press(page, "Resume");
  await rig.open("#audit");
  await page.locator(".row", { hasText: "Correction" }).getByText("and make it blue").waitFor();
  const standing = page.locator(".row", { hasText: "allowed by /always" });
  assert.doesNotMatch(await standing.innerText(), /Console/);
  assert.ok(await standing.getByText("See you at six").evaluate((text) => !text.matches(".clamped")));
});

scenario(
  "Audit names what was tapped, and why a step failed, in Chinese",
  { ...PHONE, locale: "zh-CN" },
  async (rig) => {
    const { page } = rig;
    await rig.ready("#audit");
    rig.command("do", "open Settings");
    const [element] = rig.command("screen").match(/^\S+(?= Display)/m) ?? [];
    rig.command("tap", `${element}`);
    await rig.api("/api/chat", { text: "#tap Nowhere" });
    await page.locator(".row:has(.tile.good)", { hasText: "点按“Display”" }).waitFor();
    await page.locator(".row:has(.tile.bad)", { hasText: "屏幕上没有“Nowhere”" }).waitFor();
  },
);

scenario("a refused step is worded for the owner, in Audit and in the timeline", DESKTOP, async (rig) => {
  const { page } = rig;
  await rig.api("/api/settings", { policy: { deny: ["Clock"] } });
  await rig.ready("#chat");
  await order(page, "#launch Clock");
  await page.locator(".figures-line").click();
  await page.locator(".timeline").waitFor();
  const timeline = await page.locator("main").innerText();
  await rig.open("#audit");
  const audit = await page.locator("main").innerText();
  for (const shown of [timeline, audit]) {
    assert.match(shown, /Open an app: “Clock”\s.*A rule under “[^”]+” forbids this/);
    assert.doesNotMatch(shown, /\[policy\]|open_app|\{/);
  }
});

scenario("a page reads each thing once, and Audit not at every step", DESKTOP, async (rig) => {
  const { page } = rig;
  await Promise.all([page.waitForResponse("**/api/events*"), rig.ready("#more")]);
  /** @type {string[]} */
  const read = [];
  page.on("request", (request) => read.push(new URL(request.url()).pathname));
  const reads = (/** @type {string} */ path) => read.filter((other) => other === path).length;
  for (const hash of ["#tools", "#settings", "#audit"]) await rig.open(hash);
  assert.deepEqual(["/api/tools", "/api/status", "/api/rules-fault"].map(reads), [1, 1, 0]);
  const began = Date.now();
  await rig.api("/api/chat", { text: "#repeat_start\n#wait 50\n#repeat_end 30" });
  await page.locator(".row:has(.tile.good)").nth(29).waitFor();
  assert.ok(reads("/api/audit") <= 2 + (Date.now() - began) / 2000, `${reads("/api/audit")} reads`);
});

scenario("a message for one cloud server is withheld from the next", PHONE, async (rig) => {
  const { page } = rig;
  await rig.api("/api/settings", { cloud: { url: `ws://${(await silentServer()).address}` } });
  await rig.ready("#cloud");
  await order(page, "for the first only");
  await sees(page, "Waiting to be sent");
  await rig.api("/api/settings", { cloud: rig.settings.cloud });
  await sees(page, "Not sent: the server was changed");
  await order(page, "for the second");
  await page.locator(".message.sent").waitFor();
  assert.deepEqual(await page.locator(".message.sent").allInnerTexts(), ["for the second"]);
});

scenario("a passed Test goes when its draft is discarded", DESKTOP, async (rig) => {
  const { page } = rig;
  await rig.ready("#settings/model");
  await page.getByText("Advanced").click();
  await page.getByLabel("Stream").click();
  await page.reload();
  await press(page, "Test");
  await page.locator(".note.good").waitFor();
  await press(page, "Discard");
  assert.equal(await page.locator(".note.good").count(), 0);
});

scenario("open pages follow what is changed elsewhere", DESKTOP, async (rig) => {
  const { page } = rig;
  await rig.api("/api/settings", { api: { enabled: true, port: 0 } });
  await rig.ready("#programs");
  await press(page, "Show lines to copy");
  await sees(page, "curl -sS");
  await sees(page, (await rig.api("/api/programs/token", {})).token);

  await rig.open("#tools");
  await rig.api("/api/tools/swipe", { on: false });
  await page.getByRole("switch", { name: "swipe", exact: true, checked: false }).waitFor();

  await rig.open("#access");
  const link = await page.getByText(/signin\?code=/).innerText();
  await fetch(link.replace("/signin", "/api/signin"), { method: "POST" });
  await page.getByText(link).waitFor({ state: "detached" });

  await rig.open("#routines");
  await rig.api("/api/library/routines", { name: "alarms", text: "#when show my alarms\n#launch Clock" });
  await page.getByRole("link", { name: "alarms" }).waitFor();

  await rig.open("#status");
  await rig.api("/api/settings", { policy: { deny: ["Setings"] } });
  await page.getByRole("link", { name: /No app on this phone is called setings/ }).click();
  await page.locator(".note.warn", { hasText: "setings" }).waitFor();
});
