// Schedules and triggers. A new one is an order in the chat, where it is confirmed and approved.

import { get, post } from "../lib/api.js";
import { channelName } from "../lib/channels.js";
import { confirm, confirmRemoval } from "../lib/confirm.js";
import { saveDraft } from "../lib/conflicts.js";
import { fill, h } from "../lib/dom.js";
import { keepDraft } from "../lib/drafts.js";
import { field } from "../lib/form.js";
import { actions, badge, button, dialog, empty, list, messageOf, row, section, toast } from "../lib/ui.js";
import { say, t } from "../lib/words.js";

/** @import { Words } from "../lib/words.js" */
/** @typedef {{ id: number, when: Words, task: string, next: Words | null, next_date: string | null, ends_that_date: boolean, version: string, approved: Words[], paused: boolean, timed: boolean, unlocks: boolean | null, origin: { address: { channel: string } } }} Schedule */

const example = () => t("Every weekday at 8:55, clock in", "每个工作日 8:55 打卡");

/** @param {Schedule} schedule */
const titleOf = ({ task }) => task || t("Tell me", "告诉我");

/**
 * A dialog with one line to type, which is kept as a draft until `send` has taken it.
 * @param {{ name: string, title: string, label: string[], placeholder: string, value?: string, version?: string, action: string }} parts
 * @param {(text: string, draft: import("../lib/drafts.js").Draft) => Promise<boolean>} send
 */
function askForLine({ name, title, label, placeholder, value, version, action }, send) {
  const { input, node, blame } = field("text", { type: "string", label }, value);
  input.setAttribute("placeholder", placeholder);
  const draft = keepDraft(name, { input }, version);
  async function submit() {
    try {
      if (!(await send(input.value, draft))) return;
    } catch (error) {
      return blame(messageOf(error));
    }
    draft.discard();
    sheet.close();
  }
  const go = button(action, submit, { kind: "primary" });
  const sheet = dialog(title, node, actions(go));
  input.onkeydown = (event) => void (event.key === "Enter" && !event.isComposing && go.click());
  input.focus();
}

function add() {
  const parts = {
    name: "new-schedule",
    title: t("New schedule", "新建定时任务"),
    label: ["When, then what", "先说时间，再说做什么"],
    placeholder: example(),
    action: t("Continue", "继续"),
  };
  askForLine(parts, async (text) => {
    await post("/api/schedules/new", { text });
    location.hash = "chat";
    return true;
  });
}

/** What was allowed for one task does not hold for another. @param {Schedule} schedule */
function confirmNewTask({ approved, unlocks }) {
  const goes = [
    ...approved.map((step) => t("Approved ahead: ", "已预先批准：") + say(step)),
    !!unlocks && t("Its permission to unlock the phone", "它解锁手机的权限"),
  ];
  const stays = [t("Its times", "它的执行时间")];
  return (
    !goes.some(Boolean) ||
    confirmRemoval(t("Change its task?", "要修改内容吗？"), { goes, stays }, t("Change", "修改"))
  );
}

/** @param {import("../app.js").Page} page @param {Schedule} schedule @param {"time" | "task"} verb */
function change(page, schedule, verb) {
  const { id, when, task, version } = schedule;
  const line = {
    time: { label: ["New time", "新的时间"], placeholder: say(when) },
    task: { label: ["New task", "新的内容"], placeholder: task, value: task },
  };
  const parts = { name: `schedule/${id}/${verb}`, title: `#${id}`, action: t("Save", "保存"), version };
  askForLine({ ...parts, ...line[verb] }, async (value, draft) => {
    if (verb === "task" && value.trim() !== task && !(await confirmNewTask(schedule))) return false;
    const said = await saveDraft(
      page,
      draft,
      (version) => post("/api/schedules", { id, verb, value }, { version }),
      (current) => `${say(current.when)} · ${titleOf(current)}`,
    );
    if (said) toast(say(said));
    return !!said;
  });
}

/** @param {import("../app.js").Page} page @param {Schedule} schedule */
function open(page, schedule) {
  const { id, task, next, next_date, approved, paused, timed, unlocks } = schedule;
  /** @param {string} verb @param {string} [date] */
  async function edit(verb, date) {
    const said = await post("/api/schedules", { id, verb, value: date }, { version: schedule.version }).catch(
      (error) => {
        // What it shows is no longer true.
        if (error.status === 412) sheet.close();
        throw error;
      },
    );
    sheet.close();
    toast(say(said));
  }
  async function approve() {
    const title = t("Run it now, for real?", "现在真的执行一次？");
    const text = t(
      "It asks in its own chat. What you allow in this run is allowed in later ones, except money.",
      "它会在所属的聊天中询问。这次批准的步骤以后不再询问，涉及付款的除外。",
    );
    if (await confirm(title, text, t("Run", "执行"), "primary")) await edit("approve");
  }
  async function cancel() {
    const goes = [
      `${say(schedule.when)} · ${titleOf(schedule)}`,
      t("A run of it that is under way or waiting", "它正在执行或排队的任务"),
      approved.length > 0 && t("What you approved ahead for it", "为它预先批准的步骤"),
    ];
    const stays = [t("Its past runs, under Tasks", "“任务”中它以往的执行记录")];
    const title = t(`Delete schedule #${id}?`, `删除定时任务 #${id}？`);
    if (await confirmRemoval(title, { goes, stays }, t("Delete", "删除"))) await edit("cancel");
  }
  /** @param {"time" | "task"} what */
  function openChange(what) {
    sheet.close();
    change(page, schedule, what);
  }
  const date = h("input", { type: "date", "aria-label": t("Date", "日期"), value: next_date ?? "" });
  const skip = () =>
    schedule.ends_that_date && date.value === next_date ? cancel() : edit("skip", date.value);
  const sheet = dialog(
    `#${id}`,
    h("p", { class: "prose" }, titleOf(schedule)),
    h(
      "p",
      { class: "muted" },
      `${say(schedule.when)} · ${channelName(page, schedule.origin.address.channel)}`,
    ),
    actions(
      paused
        ? button(t("Resume", "恢复"), () => edit("resume"))
        : button(t("Pause", "暂停"), () => edit("pause")),
      timed && button(t("Change time", "改时间"), () => openChange("time")),
      // One line of input would flatten a script.
      !task.includes("\n") && button(t("Change task", "改内容"), () => openChange("task")),
    ),
    next && [
      date,
      actions(
        button(t("Skip this date", "跳过这一天"), skip),
        button(t("Add this date", "加上这一天"), () => edit("also", date.value)),
      ),
    ],
    task &&
      actions(
        button(t("Run now", "现在执行"), () => edit("run")),
        button(t("Approve ahead", "预先批准"), approve),
      ),
    unlocks !== null &&
      actions(
        unlocks
          ? button(t("Do not let it unlock", "禁止它解锁"), () => edit("nounlock"))
          : button(t("Let it unlock the phone", "允许它解锁手机"), () => edit("unlock")),
      ),
    approved.length > 0 &&
      section(
        t("Approved ahead", "已预先批准"),
        approved.map((step) => h("p", { class: "muted prose" }, say(step))),
        actions(button(t("Revoke", "撤销"), () => edit("revoke"))),
      ),
    actions(button(t("Cancel this schedule", "取消这个定时任务"), cancel, { kind: "danger" })),
  );
}

/** @param {import("../app.js").Page} page @param {Schedule[]} all */
function scheduleList(page, all) {
  if (!all.length) {
    const how = t(`Say in any chat: “${example()}”.`, `在任意聊天中说：“${example()}”。`);
    return empty("clock", t("Nothing is scheduled", "还没有定时任务"), h("p", { class: "muted" }, how));
  }
  return list(
    all.map((schedule) =>
      row({
        icon: schedule.timed ? "clock" : "bolt",
        title: titleOf(schedule),
        detail: [
          say(schedule.when),
          schedule.paused && [h("br"), t("Paused", "已暂停")],
          schedule.unlocks && [h("br"), t("May unlock the phone", "可以解锁手机")],
          schedule.next && [h("br"), t("Next: ", "下次："), say(schedule.next)],
        ],
        end: badge(`#${schedule.id}`),
        action: () => open(page, schedule),
      }),
    ),
  );
}

/** @param {import("../app.js").Page} page */
export default async function schedules(page) {
  const view = h("div");
  page.actions(button(t("New", "新建"), add, { kind: "primary small", icon: "plus" }));
  await page.follow(
    async () => fill(view, scheduleList(page, await get("/api/schedules"))),
    "schedules_changed",
  );
  return view;
}
