import { after, test } from "node:test";
import { install, launch, PHONE, press, sees } from "./rig.js";

const browser = await launch();
after(() => browser.close());

test("a schedule, a skill and an opt-in tool are set from their pages", async (context) => {
  const rig = await install(browser, PHONE);
  context.after(rig.close);
  const { page } = rig;
  /** @param {string} name */
  const shoot = (name) => page.screenshot({ path: `target/screenshots/${name}.png` });
  await rig.ready("#schedules");
  await press(page, "New");
  await page.getByRole("textbox").fill("Every weekday at 8:55, open <b>Clock</b>");
  await press(page, "Continue");
  await press(page, "Allow once");
  await sees(page, "Scheduled: #1");
  await page.goto(`${rig.origin}/#schedules`);
  await page.getByRole("button", { name: /Monday to Friday/ }).click();
  await shoot("schedule");
  await press(page, "Skip this date");
  await page.getByRole("button", { name: /08:55; not / }).click();
  await press(page, "Cancel this schedule");
  await sees(page, "Nothing is scheduled");

  await page.goto(`${rig.origin}/#skills`);
  await sees(page, "look-only");
  await press(page, "New");
  await shoot("skill");
  await press(page, "Save");
  await page.getByRole("button", { name: /How I like my alarms/ }).click();
  await page.getByRole("textbox").fill("no front matter");
  await press(page, "Save");
  await sees(page, "It must begin with a line ---");
  await press(page, "Close");
  await shoot("skills");

  await page.goto(`${rig.origin}/#tools`);
  const saved = page.waitForResponse(/tools\/senses/);
  await page.getByRole("switch", { name: "senses" }).check();
  await saved;
  await page.reload();
  await page.getByRole("switch", { name: "senses", checked: true }).waitFor();
});
