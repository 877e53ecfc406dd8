import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PHONE, press, sees } from "./rig.js";
import { scenario } from "./scenario.js";

scenario(
  "a script is imported, mended, exported, run, made from its task and deleted",
  PHONE,
  async (rig) => {
    const { page } = rig;
    await rig.ready("#scripts");
    await sees(page, "No scripts yet");
    const buffer = Buffer.from("\ufeff#launch Clock\r\n#tpa <img src=x onerror=alert(1)>", "utf16le");
    await page
      .locator("input[type=file]")
      .setInputFiles({ name: "早上 #1.txt", mimeType: "text/plain", buffer });
    await sees(page, "Line 2: ");
    await press(page, "Save");
    await page.locator(".toast").getByText("Line 2").waitFor();

    const steps = page.getByLabel("Steps");
    await steps.fill("#launch Clock\n#tap Timer");
    await press(page, "Repeat");
    await page.locator(".gutter div:nth-child(2)").getByText("×2").waitFor();
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Export")]);
    const script = "#launch Clock\n#repeat_start\n  #tap Timer\n#repeat_end 2\n";
    assert.equal(readFileSync(await download.path(), "utf8"), script);
    await steps.fill("#launch Clock\n#tap Timer");
    await press(page, "Save and run");
    await sees(page, "ran to its end: 2 steps");

    await page.goto(`${rig.origin}/#scripts`);
    await press(page, "From a past task");
    await page.getByRole("dialog").getByText("#launch Clock").click();
    assert.equal(await steps.inputValue(), '#launch "Clock"\n#tap "Timer"');
    await page.getByLabel("Name").fill("早上 #1");
    await press(page, "Save");
    await sees(page, "That name is taken");

    await page.goto(`${rig.origin}/#scripts`);
    await page.getByRole("link", { name: "早上 #1" }).click();
    await press(page, "Delete");
    await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
    await sees(page, "No scripts yet");
  },
);

scenario("an edited routine answers its new wording", PHONE, async (rig) => {
  const { page } = rig;
  const folder = join(dirname(rig.configFile), "routines");
  mkdirSync(folder);
  writeFileSync(join(folder, "alarms.txt"), "#when show my alarms\n#launch Clock");
  await rig.ready("#routines");
  await page.getByRole("link", { name: "alarms" }).click();
  await page.getByLabel("Steps").fill("#launch Clock");
  await press(page, "Save");
  await sees(page, "A routine needs a line with its request");
  await rig.api("/api/library/routines", { name: "other", text: "#when Look up {text}\n#type {text}" });
  await page.getByLabel("Steps").fill("#when look up {name}\n#type {name}");
  await press(page, "Save");
  await sees(page, "“other” already answers that request");
  await page.getByLabel("Steps").fill("#when wake-up times\n#launch Clock");
  await page.getByLabel("Name").fill("waking");
  await press(page, "Save");
  await sees(page, "Saved.");
  assert.match(rig.command("do", "wake-up times"), /Done by a routine: wake-up times/);
});

scenario("a routine that cannot run is marked in the list until it is mended", PHONE, async (rig) => {
  const { page } = rig;
  const folder = join(dirname(rig.configFile), "routines");
  mkdirSync(folder);
  writeFileSync(join(folder, "constructor.txt"), "#when go back\n#back");
  writeFileSync(join(folder, "alarms.txt"), "#when show my alarms\n#lanuch Clock");
  await rig.ready("#routines");
  const marked = page.locator(".row:has(.tile.bad)");
  assert.match(await marked.innerText(), /^alarms\n.*line 2: /);
  const text = "#when show my alarms\n#launch Clock";
  await rig.api("/api/library/routines", { name: "alarms", was: "alarms", text });
  await marked.waitFor({ state: "detached" });
});

scenario("a renamed skill takes its other files along, and replaces none", PHONE, async (rig) => {
  const folder = join(dirname(rig.configFile), "skills");
  /** @param {string} name @param {string} [was] */
  const save = (name, was) =>
    rig.api("/api/skills", { source: `---\nname: ${name}\ndescription: Mine.\n---\nBe brief.\n`, was });
  await save("old");
  for (const name of ["old", "deleted"]) {
    mkdirSync(join(folder, name, "notes"), { recursive: true });
    writeFileSync(join(folder, name, "notes/a.txt"), name);
  }
  await assert.rejects(save("deleted", "old"), /name is taken/);
  await save("new", "old");
  assert.deepEqual(readdirSync(folder).sort(), ["deleted", "new"]);
  assert.equal(readFileSync(join(folder, "new/notes/a.txt"), "utf8"), "old");
  assert.equal(readFileSync(join(folder, "deleted/notes/a.txt"), "utf8"), "deleted");
});
