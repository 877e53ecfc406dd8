import { PHONE, press, sees } from "./rig.js";
import { scenario } from "./scenario.js";

scenario("a control is called harmless for good, listed and revoked", PHONE, async (rig) => {
  const { page } = rig;
  await rig.ready("#chat");
  await rig.api("/api/settings", { model: { name: "" } });
  // A routine's steps are not the owner's own, and no model is there to judge them.
  const routine = '#when skip the advert\n#open_app {"name":"好味外卖"}\n#tap {"text":"年货节 全场五折起"}';
  await rig.api("/api/chat", { text: routine });
  await sees(page, "Setting a model ends most such questions");
  await press(page, "Harmless for good");
  await sees(page, "The script ran to its end");
  await page.goto(`${rig.origin}/#verdicts`);
  await sees(page, "Harmless, by your word");
  await page.screenshot({ path: "target/screenshots/verdicts.png" });
  await page.getByRole("button", { name: "Revoke", exact: true }).click();
  await sees(page, "No verdicts yet");
});
