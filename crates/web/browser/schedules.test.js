import assert from "node:assert/strict";
import { answer, PHONE, press, sees } from "./rig.js";
import { scenario } from "./scenario.js";

scenario("a schedule, a skill and an opt-in tool are set from their pages", PHONE, async (rig) => {
  const { page } = rig;
  await rig.ready("#schedules");
  await press(page, "New");
  await page.getByRole("textbox").fill("open Clock");
  await press(page, "Continue");
  await sees(page, "Begin with when");
  assert.deepEqual(await rig.api("/api/chat"), []);
  await page.getByRole("textbox").fill("Every weekday at 8:55, open <b>Clock</b>");
  await press(page, "Continue");
  await press(page, "Allow once");
  await sees(page, "Scheduled: #1");
  await rig.open("#schedules");
  await page.getByRole("button", { name: /Monday to Friday/ }).click();
  await press(page, "Skip this date");
  await page.getByRole("button", { name: /08:55; not / }).click();
  await press(page, "Let it unlock the phone");
  await sees(page, "no PIN is stored yet");
  await page.getByRole("button", { name: /May unlock the phone/ }).click();
  await press(page, "Pause");
  await page.getByRole("button", { name: /Paused/ }).click();
  await press(page, "Change time");
  await page.getByRole("textbox").fill("9:30");
  await press(page, "Save");
  await page.locator("body > .toasts", { hasText: "09:30" }).waitFor();
  await page.getByRole("button", { name: /Friday at 09:30/ }).click();
  await press(page, "Cancel this schedule");
  await sees(page, "What stays");
  await answer(page, "Delete");
  await sees(page, "Nothing is scheduled");

  await rig.open("#skills");
  await sees(page, "look-only");
  await press(page, "New");
  await press(page, "Save");
  await page.getByRole("heading", { name: "alarms" }).waitFor();
  await page.getByRole("textbox").fill("no front matter");
  await press(page, "Save");
  await sees(page, "It must begin with a line ---");

  await rig.open("#tools");
  const saved = page.waitForResponse(/tools\/senses/);
  await page.getByRole("switch", { name: "senses" }).check();
  await saved;
  await page.reload();
  await page.getByRole("switch", { name: "senses", checked: true }).waitFor();
});

scenario(
  "Next moves on when a schedule has run",
  PHONE,
  async (rig) => {
    const { page } = rig;
    await rig.ready("#chat");
    const soon = new Date(Date.now() + 75_000).toISOString().slice(11, 16);
    await rig.api("/api/schedules/new", { text: `Every day at ${soon}, remind me to stretch` });
    await press(page, "Allow once");
    await sees(page, "Scheduled: #1");
    await rig.open("#schedules");
    const first = await page.locator(".row small").innerText();
    await page.waitForFunction(
      (first) => document.querySelector(".row small")?.textContent !== first,
      first.replace("\n", ""),
      { timeout: 180_000, polling: 500 },
    );
  },
  { TZ: "UTC" },
);

scenario("a schedule follows its renamed script, and is named before that is deleted", PHONE, async (rig) => {
  const { page } = rig;
  await rig.ready("#chat");
  await rig.api("/api/library/scripts", { name: "morning", text: "#launch Clock" });
  await rig.api("/api/schedules/new", { text: "Every day at 8:55, /run morning" });
  await press(page, "Allow once");
  await sees(page, "Scheduled: #1");
  await rig.open("#scripts/morning");
  await page.getByLabel("Name").fill("wake up");
  await press(page, "Save");
  await page.getByRole("heading", { name: "wake up" }).waitFor();
  assert.equal((await rig.api("/api/schedules"))[0].task, "/run wake up");
  await press(page, "Delete");
  await sees(page, "Schedule #1 (every day at 08:55), which runs it and will then fail");
});

scenario("an edit of a schedule names what it erases, and overwrites no other", PHONE, async (rig) => {
  const { page } = rig;
  await rig.ready("#chat");
  await rig.api("/api/schedules/new", { text: "Tomorrow at 9, open Clock" });
  await press(page, "Allow once");
  await sees(page, "Scheduled: #1");
  await rig.api("/api/schedules", { id: 1, verb: "unlock" });
  await rig.open("#schedules");
  await page.getByRole("button", { name: /open Clock/ }).click();
  await press(page, "Skip this date");
  await sees(page, "Delete schedule #1?");
  await answer(page, "Cancel");

  await press(page, "Change task");
  await page.getByRole("textbox").fill(" ");
  await press(page, "Save");
  await answer(page, "Change");
  await sees(page, "Fill this in first.");
  await page.getByRole("textbox").fill("open Notes");
  await rig.api("/api/schedules", { id: 1, verb: "time", value: "10:15" });
  await page.keyboard.press("Enter");
  await sees(page, "Its permission to unlock the phone");
  await answer(page, "Change");
  await page.getByRole("dialog", { name: "Changed elsewhere" }).getByText("10:15").waitFor();
  await answer(page, "Save mine over it");
  await page.getByRole("button", { name: /open Notes.*10:15/ }).click();
  await rig.api("/api/schedules", { id: 1, verb: "task", value: "open Shop" });
  await press(page, "Run now");
  await sees(page, "changed elsewhere after you opened it");
  assert.equal((await rig.api("/api/tasks")).tasks.length, 1);
});
