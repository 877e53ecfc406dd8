import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { DESKTOP, PHONE, press, sees, until } from "./rig.js";
import { browser, scenario } from "./scenario.js";

scenario("the token signs in where a link is used up", { ...PHONE, locale: "zh-CN" }, async (rig) => {
  const { page } = rig;
  await fetch(rig.link.replace("/signin", "/api/signin"), { method: "POST" });
  await page.goto(rig.link);
  await sees(page, "这个链接已用过或已过期");
  await page.getByLabel("访问令牌").fill("wrong");
  await press(page, "登录");
  await sees(page, "令牌不正确");
  await page.getByLabel("访问令牌").fill(rig.command("console", "--token"));
  await press(page, "登录");
  await press(page, "先随便看看");
  await page.getByRole("link", { name: "更多" }).click();
  await press(page, "退出登录");
  await sees(page, "登录 Tapline");
});

scenario("another port of the same address is given nothing", DESKTOP, async (rig) => {
  const { page } = rig;
  await rig.ready("#status");
  /** @type {import("node:http").IncomingHttpHeaders[]} */
  const received = [];
  const neighbour = createServer((request, response) => {
    received.push(request.headers);
    response.writeHead(200, { "content-type": "text/html" }).end("Another app");
  });
  await once(neighbour.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (neighbour.address());
  await page.goto(`http://127.0.0.1:${port}/`);
  const stored = await page.evaluate(() => localStorage.length);
  neighbour.close().closeAllConnections();
  assert.equal(stored, 0);
  assert.ok(received.length > 0 && received.every((headers) => !headers.cookie && !headers.authorization));
  assert.deepEqual(await page.context().cookies(), []);
});

scenario("devices are listed, and one that is signed out loses its open page", DESKTOP, async (rig) => {
  const { page } = rig;
  await rig.ready("#access");
  const context = await browser.newContext({ userAgent: "Mozilla/5.0 (Android 15) Firefox/140.0" });
  const phone = await context.newPage();
  for (const hash of ["#status", "#chat"]) {
    await phone.goto(rig.command("console") + hash);
    await phone.locator(".page").waitFor();
  }
  await sees(page, "This one");
  assert.equal((await rig.api("/api/sessions")).devices.length, 2);
  await press(page, "Sign Firefox · Android out");
  await press(page, "Sign out");
  await sees(phone, "Sign in to Tapline");
  await page.getByText("Firefox").waitFor({ state: "detached" });
  await context.close();
});

scenario("“New links” revokes the old ones, and opening the page does not", DESKTOP, async (rig) => {
  const { page } = rig;
  const shown = () => page.getByText(/signin\?code=/).innerText();
  /** @param {string} link */
  const signsIn = async (link) =>
    (await fetch(link.replace("/signin", "/api/signin"), { method: "POST" })).ok;
  const [first, second] = [rig.command("console"), rig.command("console")];
  await rig.ready("#access");
  assert.ok(await signsIn(first));
  const old = await shown();
  await Promise.all([
    page.waitForResponse((response) => response.request().method() === "DELETE"),
    press(page, "New links"),
  ]);
  assert.deepEqual([await signsIn(old), await signsIn(second)], [false, false]);
  await until(async () => signsIn(await shown()));
});

scenario("a short token is refused, and whoever changes the token stays signed in", DESKTOP, async (rig) => {
  const { page } = rig;
  await rig.ready("#settings/console");
  await page.getByLabel("Token").fill("1");
  await press(page, "Save");
  await sees(page, "could be guessed");
  await page.getByLabel("Token").fill("a-long-enough-token");
  await Promise.all([page.waitForEvent("load"), press(page, "Save")]);
  assert.equal(await page.getByLabel("Token").inputValue(), "****oken");
});
