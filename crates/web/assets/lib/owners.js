import { get } from "./api.js";
import { confirmRemoval } from "./confirm.js";
import { say, t } from "./words.js";

/**
 * Asks before someone stops being an owner, by whichever way.
 * @param {{ channel: string, id: string, name?: string, from_config?: boolean }} owner
 */
export async function confirmOwnerRemoval({ channel, id, name, from_config }) {
  /** @type {{ schedules: { when: import("./words.js").Words, task: string }[], facts: string[] }} */
  const { schedules, facts } = await get(`/api/owners/belongings?${new URLSearchParams({ channel, id })}`);
  const goes = [
    t(
      "Their right to give orders, and their running and waiting tasks",
      "此人下指令的权限，及其正在执行和排队的任务",
    ),
  ];
  const stays = [t("Their past tasks, and the audit log", "此人的历史任务和审计记录")];
  const belongings = [
    ...schedules.map(({ when, task }) => t("Schedule: ", "定时任务：") + `${say(when)} · ${task}`),
    ...facts.map((fact) => t("Remembered: ", "记住的内容：") + fact),
  ];
  // A slip in the settings must erase nothing.
  if (from_config)
    stays.push(...belongings.map((one) => one + t(" (unused until they are back)", "（重新加入前不生效）")));
  else goes.push(...belongings);
  return confirmRemoval(
    t(`Remove ${name || id}?`, `移除 ${name || id}？`),
    { goes, stays },
    t("Remove", "移除"),
  );
}
