import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { pages } from "../assets/pages.js";
import { DESKTOP, order, PHONE, press, sees } from "./rig.js";
import { scenario } from "./scenario.js";

for (const [width, options] of Object.entries({ phone: PHONE, desktop: DESKTOP })) {
  scenario(`from an empty folder to a finished task, at ${width} width`, options, async (rig) => {
    const { page, settings } = rig;
    await page.goto(rig.link);
    await press(page, "Get started");

    await page.getByLabel("Provider").selectOption("Another");
    await page.getByLabel("Base URL").fill(settings.model.base_url);
    await page.getByLabel("API key").fill("sk-wrong");
    await press(page, "Choose");
    await page.getByRole("alert").getByText(/key/).waitFor();
    await page.getByLabel("API key").fill(settings.model.api_key);
    await press(page, "Choose");
    await press(page, settings.model.name);
    await press(page, "Test");
    await sees(page, "calls tools and sees images");
    await press(page, "Continue");

    await page.getByRole("link", { name: "Telegram" }).click();
    await page.getByLabel("Bot token").fill(settings.telegram.token);
    await page.getByText("Advanced").click();
    await page.getByLabel("API address").fill(settings.telegram.api_url);
    await press(page, "Test");
    await sees(page, "Signed in as");
    await press(page, "Continue");

    await page.getByRole("img", { name: "QR code for Telegram" }).waitFor();
    rig.text(await page.getByText(/^\/pair /).innerText());
    await press(page, "Start chatting");

    await order(page, "Switch to the dark theme");
    await sees(page, "Dark theme is on");
    if (width === "phone") await press(page, "The phone's screen");
    await page.getByRole("img", { name: "The phone's screen" }).waitFor();
    await page.keyboard.press("Escape");
    await page.getByRole("link", { name: /Done · 3 steps/ }).click();
    await page.getByText("The model's reply").first().click();
    await sees(page, /"open_app"/);
    const download = page.waitForEvent("download");
    await press(page, "Export for a bug report");
    const report = readFileSync(await (await download).path(), "utf8");
    assert.equal(JSON.parse(report).record.ending, "done");
    assert.ok(!report.includes(settings.model.api_key));

    await page.goto("about:blank");
    await rig.restart();
    await page.goto(rig.origin);
    await sees(page, "Dark theme is on");
    await page.getByRole("link", { name: "Status" }).click();
    await sees(page, "Connected");
    await page.getByRole("button", { name: /^Remove / }).click();
    await press(page, "Remove");
    await page.getByRole("button", { name: /^Remove / }).waitFor({ state: "detached" });
  });
}

scenario("a task is watched, paused, stopped and answered; its words stay text", PHONE, async (rig) => {
  const { page } = rig;
  await rig.ready("#chat");
  await order(page, "Dim the screen");
  await page.locator(".activity li.good", { hasText: "Display" }).waitFor();
  await press(page, "Pause");
  await page.reload();
  await page.locator(".activity li.good", { hasText: "Display" }).waitFor();
  await press(page, "Resume");
  await sees(page, "Working…");
  await press(page, "Stop");
  await sees(page, "Stopped · 2 steps");

  await order(page, "please ask me");
  await sees(page, "Which size");
  await order(page, "large");
  await sees(page, "Large it is.");

  await order(page, "<b>markup</b>");
  await sees(page, "<img src=x onerror=alert(1)>");
  assert.equal(await page.locator(".bubble :is(b, img[src=x], a)").count(), 0);

  await press(page, "Screenshot");
  await page.waitForFunction(() =>
    [...document.images].some((image) => image.alt === "Screenshot" && image.naturalWidth),
  );
  await page.getByRole("link", { name: "Tasks" }).click();
  await press(page, "Erase the history");
  await press(page, "Erase");
  await sees(page, "No tasks yet");
});

scenario("the demo is one click, its question is answered with a button, and audited", PHONE, async (rig) => {
  const { page } = rig;
  await rig.ready("#chat");
  await press(page, "Watch the demo");
  await page
    .locator(".bubble", { has: page.locator("fieldset") })
    .getByRole("img", { name: "Screenshot" })
    .waitFor();
  await press(page, "Allow once");
  await page.locator(".mine", { hasText: "Allow once" }).waitFor();
  await page.locator("fieldset:disabled").first().waitFor();
  await page.locator(".figures-line.good").first().waitFor();

  await page.getByRole("link", { name: "More" }).click();
  await page.getByRole("link", { name: "Audit" }).click();
  await page.locator(".row", { hasText: "Approved" }).filter({ hasText: "To: Mom" }).waitFor();
  const saved = page.waitForEvent("download");
  await press(page, "Export the log");
  assert.match(readFileSync(await (await saved).path(), "utf8"), /"consent":"given"/);
});

scenario("WeChat is set up by its QR code and digits, and whoever scanned owns it", PHONE, async (rig) => {
  const { page } = rig;
  await rig.ready("#setup/channel/wechat");
  await page.getByText("Advanced").click();
  await page.getByLabel("API address").fill(rig.settings.wechat.api_url);
  await press(page, "Set up by QR code");
  await page.getByRole("img", { name: "QR code for WeChat" }).waitFor();
  rig.text("scan");
  await page.getByLabel("The digits").fill("1");
  await press(page, "Confirm");
  await sees(page, "Those were not the digits");
  await page.getByLabel("The digits").fill("4711");
  await press(page, "Confirm");
  await sees(page, "You are all set");
  await page.goto(`${rig.origin}/#status`);
  await sees(page, "Connected");
  await page.getByRole("button", { name: "Remove 7" }).waitFor();
});

scenario("the cloud chat shows what is said as text, keeps it, and opens at a push", PHONE, async (rig) => {
  const { page, settings } = rig;
  await rig.ready("#cloud");
  await page.getByRole("link", { name: "Set it up" }).click();
  await page.getByLabel("Server address").fill(settings.cloud.url);
  await press(page, "Save");
  await sees(page, /does not accept “.* › /);
  await order(page, "anyone there?");
  await sees(page, "Waiting to be sent");
  await rig.api("/api/settings", { cloud: settings.cloud });
  await page.locator(".message.sent").waitFor();
  rig.text(JSON.stringify({ type: "push", text: "<img src=x onerror=alert(1)>" }));
  for (let line = 1; line <= 30; line++) rig.text(JSON.stringify({ type: "text", text: `line ${line}` }));
  await sees(page, "line 30");

  await page.goto("about:blank");
  await rig.restart();
  await page.goto(`${rig.origin}/#cloud/2`);
  await page.waitForFunction(
    () => (document.querySelector(".wanted")?.getBoundingClientRect().top ?? -1) > 0,
  );
  assert.match(await page.locator(".wanted").innerText(), /^<img src=x/);
  await press(page, "Erase this chat");
  await press(page, "Erase");
  await sees(page, "Nothing has been said yet");
});

scenario("a tool is run by hand, and switched off", DESKTOP, async (rig) => {
  const { page } = rig;
  await rig.ready("debug.html");
  const screen = await page.locator("pre", { hasText: "Settings" }).innerText();
  await page.getByLabel("element").fill(screen.match(/^(\d+).*Settings/m)?.[1] ?? "");
  await press(page, "Run");
  await page.locator("pre", { hasText: "Display" }).waitFor();

  await page.getByRole("link", { name: "Tools" }).click();
  const saved = page.waitForResponse("**/api/tools/tap");
  await page.getByRole("switch", { name: "tap", exact: true }).uncheck();
  await saved;
  assert.match(readFileSync(rig.configFile, "utf8"), /off = \["tap"\]/);
});

scenario(
  "forms show what is fixed, what is wrong and which keys are needed again",
  DESKTOP,
  async (rig) => {
    const { page } = rig;
    await rig.ready("#settings/agent");
    await sees(page, "Fixed by the environment: TAPLINE_AGENT__MAX_ROUNDS");
    assert.ok(await page.getByLabel("Rounds per task").isDisabled());
    await page.getByLabel("Minutes per task").fill("soon");
    await press(page, "Save");
    await sees(page, "Minutes per task must be a whole number");

    await page.goto(`${rig.origin}/#settings/model`);
    assert.equal(await page.getByLabel("API key").inputValue(), "****cdef");
    await page.getByLabel("Base URL").fill(rig.settings.telegram.api_url);
    await press(page, "Test");
    await sees(page, "The address has changed");
    await page.keyboard.type("sk-typed");
    assert.equal(await page.getByLabel("API key").inputValue(), "sk-typed");
    assert.equal(await page.getByLabel("API key").getAttribute("type"), "password");

    await page.goto(`${rig.origin}/#settings/network`);
    await page.getByRole("heading", { name: "Network" }).waitFor();
    await page.getByLabel("Proxy").fill(rig.settings.telegram.api_url);
    await press(page, "Save");
    await page.getByLabel("Model · API key").fill("sk-another-key");
    await page.getByRole("dialog").getByRole("button", { name: "Save" }).click();
    await sees(page, "Saved");
    assert.match(readFileSync(rig.configFile, "utf8"), /sk-another-key/);
  },
  { TAPLINE_AGENT__MAX_ROUNDS: "9" },
);

scenario("every page fits 360 px, and names its controls", PHONE, async (rig) => {
  const { page } = rig;
  await rig.ready("#chat");
  const { schema } = await rig.api("/api/settings");
  const forms = Object.keys(schema.properties).map((name) => `settings/${name}`);
  for (const hash of [...pages.filter((entry) => !entry.needs).map((entry) => entry.name), ...forms]) {
    await page.evaluate(() => document.querySelector(".page")?.remove());
    await page.goto(`${rig.origin}/#${hash}/`);
    await page.locator(`.page-${hash.split("/")[0]}`).waitFor();
    const faults = await page.evaluate(() => {
      const controls = [...document.querySelectorAll("a, button, input, select, textarea")];
      const named = (/** @type {any} */ one) =>
        one.ariaLabel || one.labels?.length || (one.matches("a, button") && one.textContent);
      const wide = [...document.querySelectorAll("html, main")].filter((one) => one.scrollWidth > 360);
      return [...controls.filter((one) => !named(one)), ...wide].map(
        (one) => `${one.tagName}.${one.className}`,
      );
    });
    assert.deepEqual(faults, [], hash);
    assert.equal(await page.getByRole("button", { name: "Try again" }).count(), 0, hash);
  }
});

scenario("each first page is under 100 KB, and an idle one asks for nothing", PHONE, async (rig) => {
  /** @param {string} url @param {string} text */
  async function load(url, text) {
    const page = await rig.page.context().newPage();
    await page.clock.install();
    const network = await page.context().newCDPSession(page);
    await network.send("Network.enable");
    await network.send("Network.setCacheDisabled", { cacheDisabled: true });
    let [bytes, requests] = [0, 0];
    const pending = new Set();
    network.on("Network.requestWillBeSent", ({ requestId, request }) => {
      requests++;
      if (!request.url.includes("/api/events")) pending.add(requestId);
    });
    network.on("Network.loadingFinished", ({ requestId, encodedDataLength }) => {
      bytes += encodedDataLength;
      pending.delete(requestId);
    });
    const connected = new Promise((done) => network.once("Network.eventSourceMessageReceived", done));
    await page.goto(url);
    await Promise.all([sees(page, text), connected]);
    do await page.waitForTimeout(500);
    while (pending.size);
    console.log(`${text}: ${bytes} bytes in ${requests} requests`);
    assert.ok(bytes > 10_000 && bytes < 100_000, `${bytes} bytes`);
    const before = requests;
    await page.clock.runFor(3_600_000);
    await page.waitForTimeout(500);
    assert.equal(requests, before);
    await page.close();
  }
  await load(rig.link, "Get started");
  await rig.api("/api/settings", { model: rig.settings.model });
  await load(rig.origin, "What shall your phone do?");
});
