import assert from "node:assert/strict";
import { appendFileSync, readFileSync } from "node:fs";
import { answer, DESKTOP, order, PHONE, press, sees, until } from "./rig.js";
import { scenario } from "./scenario.js";

scenario("a form keeps the file's comments, and takes only ids that can match", DESKTOP, async (rig) => {
  const { page } = rig;
  await rig.ready("#chat");
  appendFileSync(
    rig.configFile,
    "\n[telegram]\nowners = [\n  100, # Alice\n]\n[agent]\n# why\nmax_rounds = 9 # how\n",
  );
  await rig.api("/api/settings", {});
  await rig.open("#settings/agent");
  await page.getByLabel("Rounds per task").fill("");
  await press(page, "Save");
  await sees(page, "Saved");
  await rig.open("#settings/telegram");
  await page.getByText("Advanced").click();
  for (const [ids, refusal] of [
    ["@alice", "would never match"],
    ["200, 300", "is not one id"],
  ]) {
    await page.getByLabel("Owners").fill(`100\n${ids}`);
    await press(page, "Save");
    await sees(page, refusal);
  }
  await page.getByLabel("Owners").fill("100\n200");
  await press(page, "Save");
  await page.locator(".page-status").waitFor();
  assert.match(readFileSync(rig.configFile, "utf8"), /100, # Alice\n {2}"200",\n]\n\[agent]\n# why\n# how\n/);
});

scenario(
  "what is typed survives Back, a reload and a closed tab; a key is never stored",
  PHONE,
  async (rig) => {
    const { page } = rig;
    await rig.ready("#chat");
    const places = [
      ["#scripts/.new", "Steps"],
      ["#skills/.new", "SKILL.md"],
      ["#settings/model", "Model name"],
      ["#chat", "Tell your phone what to do"],
    ];
    for (const [hash, label] of places) {
      await rig.open(hash);
      await page.getByLabel(label).fill(`typed in ${label}`);
    }
    await page.reload();
    for (const [hash, label] of places.reverse()) {
      if (hash !== "#chat") await page.goBack();
      assert.equal(await page.getByLabel(label).inputValue(), `typed in ${label}`);
    }
    const tab = await rig.tab("#scripts/.new");
    assert.equal(await tab.getByLabel("Steps").inputValue(), "typed in Steps");

    await rig.open("#settings/model");
    await page.getByLabel("API key").fill("sk-typed-secret");
    await rig.open("#schedules");
    await press(page, "New");
    await page.getByRole("textbox").fill("Every day");
    await page.mouse.click(180, 20);
    assert.ok(await page.getByRole("dialog").isVisible());
    await rig.open("#settings/model");
    assert.equal(await page.getByLabel("API key").inputValue(), "sk-typed-secret");
    assert.doesNotMatch(
      await page.evaluate(() => JSON.stringify([localStorage, sessionStorage])),
      /sk-typed/,
    );
    await press(page, "Discard");
    assert.equal(await page.getByLabel("Model name").inputValue(), rig.settings.model.name);
  },
);

scenario("a save from a second tab shows the conflict", DESKTOP, async (rig) => {
  const { page } = rig;
  await rig.api("/api/library/scripts", { name: "one", text: "#home" });
  await rig.connectTelegram("100", "200");
  await rig.ready("#scripts/one");
  const tab = await rig.tab("#scripts/one");
  await tab.getByLabel("Steps").fill("#back");
  await page.getByLabel("Steps").fill("#launch Clock");
  await press(page, "Save");
  await sees(page, "Saved.");
  await tab.reload();
  await press(tab, "Save");
  await tab.getByRole("dialog").getByText("#launch Clock").waitFor();
  await answer(tab, "Save mine over it");
  await sees(tab, "Saved.");
  assert.equal((await rig.api("/api/library/scripts/one")).text, "#back\n");

  for (const one of [page, tab]) {
    await one.goto(`${rig.origin}/#settings/telegram`);
    await one.getByText("Advanced").click();
  }
  await tab.getByLabel("Owners").fill("100\n200\n300");
  await page.getByLabel("Owners").fill("100");
  await press(page, "Save");
  await answer(page, "Remove");
  await page.locator(".page-status").waitFor();
  await press(tab, "Save");
  await sees(tab, 'Owners: ["100"]');
  await answer(tab, "Discard mine");
  assert.deepEqual((await rig.api("/api/settings")).values.telegram.owners, ["100"]);
});

scenario(
  "a skill's name is not taken twice, a rename moves it, and unknown names are told",
  PHONE,
  async (rig) => {
    const { page } = rig;
    const skill = (/** @type {string} */ name, more = "") =>
      `---\nname: ${name}\ndescription: Mine.\n${more}---\nText`;
    await rig.api("/api/skills", { source: skill("first") });
    await rig.ready("#skills/.new");
    await page.getByLabel("SKILL.md").fill(skill("First"));
    await press(page, "Save");
    await sees(page, "That name is taken");
    await rig.open("#skills/first");
    await page.getByLabel("SKILL.md").fill(skill("second", "apps: [Clokc]\nallowed-tools: tpa finish\n"));
    await press(page, "Save");
    await sees(page, "No tool is called tpa,");
    await sees(page, "No app on this phone is called clokc");
    /** @type {{ name: string, shipped: boolean }[]} */
    const all = await rig.api("/api/skills");
    assert.deepEqual(
      all.filter((file) => !file.shipped).map((file) => file.name),
      ["second"],
    );
  },
);

scenario("a new proxy erases no key unless that is chosen", DESKTOP, async (rig) => {
  const { page } = rig;
  await rig.ready("#settings/network");
  await page.getByLabel("Proxy").fill(rig.settings.telegram.api_url);
  await press(page, "Save");
  await answer(page, "Save");
  await sees(page, "Enter this key again");
  assert.ok(readFileSync(rig.configFile, "utf8").includes(rig.settings.model.api_key));
  await page.getByLabel("Remove this key").check();
  await answer(page, "Save");
  await page.locator(".toast").getByText("Saved").waitFor();
  assert.equal((await rig.api("/api/llm")).llmApiKey, "");
});

scenario("removing an owner names what goes, and erasing leaves an open approval", PHONE, async (rig) => {
  const { page } = rig;
  await rig.connectTelegram();
  await rig.api("/api/owners", { channel: "telegram", id: "7" });
  await rig.ready("#status");
  rig.text("/remember I take oat milk");
  await until(async () => (await rig.api("/api/owners/belongings?channel=telegram&id=7")).facts.length);
  await press(page, "Remove 7");
  await sees(page, "Remembered: I take oat milk");
  await answer(page, "Cancel");

  await rig.open("#chat");
  await order(page, "Every day at 8:55, open Clock");
  await page.getByRole("button", { name: "Allow once" }).waitFor();
  await rig.open("#tasks");
  await press(page, "Erase the history");
  await sees(page, "The open question");
  await Promise.all([
    page.waitForResponse((sent) => sent.request().method() === "DELETE"),
    answer(page, "Erase"),
  ]);
  await rig.open("#chat");
  assert.equal(await page.locator(".mine").count(), 0);
  await press(page, "Allow once");
  await sees(page, "Scheduled: #1");
});

scenario("messages entered while one is on its way leave in order, or all come back", PHONE, async (rig) => {
  const { page } = rig;
  await rig.ready("#chat");
  /** @type {import("playwright-core").Route[]} */
  const held = [];
  await page.route("**/api/chat", (route) =>
    route.request().method() === "POST" ? held.push(route) : route.continue(),
  );
  const box = page.locator(".composer textarea");
  for (const text of ["/status", "/help", "secret 1234", "/last"]) await order(page, text);
  assert.equal(await box.inputValue(), "");

  await until(() => held.length);
  await held[0].continue();
  await until(() => held.length > 1);
  await held[1].abort();
  await sees(page, "Tapline cannot be reached");
  assert.deepEqual(
    held.map((route) => route.request().postDataJSON().text),
    ["/status", "/help"],
  );
  assert.equal(await box.inputValue(), "/help\n/last");
});

scenario("a draft outlasts its script's renaming, and signing out asks about it", DESKTOP, async (rig) => {
  const { page } = rig;
  await rig.api("/api/library/scripts", { name: "old", text: "#home" });
  await rig.ready("#scripts/old");
  await page.getByLabel("Steps").fill("#back");
  await rig.api("/api/library/scripts", { name: "new", was: "old", text: "#home" });
  await page.reload();
  assert.equal(await page.getByLabel("Steps").inputValue(), "#back");
  await rig.open("#more");
  await press(page, "Sign out");
  await sees(page, "typed in this browser and not saved");
  await answer(page, "Cancel");
  await rig.open("#scripts/old");
  await press(page, "Save");
  await answer(page, "Save mine over it");
  await sees(page, "Saved.");
  assert.deepEqual(await rig.api("/api/library/scripts"), ["new", "old"]);

  const tab = await rig.tab("#scripts/new");
  await tab.getByLabel("Steps").fill("#back");
  await rig.open("#more");
  await press(page, "Sign out");
  await answer(page, "Sign out");
  await sees(tab, "Sign in to Tapline");
  assert.equal(await tab.evaluate(() => sessionStorage.length), 0);
});
