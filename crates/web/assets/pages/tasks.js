// The history, and each task as a timeline.

import { call, get } from "../lib/api.js";
import { channelName } from "../lib/channels.js";
import { confirmRemoval } from "../lib/confirm.js";
import { fill, h } from "../lib/dom.js";
import { downloadButton } from "../lib/files.js";
import { coalesced } from "../lib/live.js";
import { timeline } from "../lib/timeline.js";
import { badge, button, card, empty, figures, iconButton, list, row, section, styled } from "../lib/ui.js";
import { count, day, duration, t, time } from "../lib/words.js";

/** @import { Page } from "../app.js" */
/** @typedef {{ steps: number, model_calls: number, input: number, output: number }} Spent */
/** @typedef {{ task: number, text: string, started: string, ms: number, ending: string, summary: string, spent: Spent, origin: { address: { channel: string } } }} Task */

/** @param {string} name */
function ending(name) {
  /** @type {Record<string, { icon: import("../lib/icons.js").Icon, tone: import("../lib/ui.js").Tone, text: string }>} */
  const all = {
    done: { icon: "check", tone: "good", text: t("Done", "已完成") },
    failed: { icon: "close", tone: "bad", text: t("Not done", "未完成") },
    stopped: { icon: "stop", tone: "plain", text: t("Stopped", "已停止") },
    interrupted: { icon: "alert", tone: "warn", text: t("Interrupted", "已中断") },
    running: { icon: "play", tone: "good", text: t("Running", "进行中") },
  };
  return all[name];
}

/** @param {Page} page @param {string} id */
async function taskPage(page, id) {
  const view = h("div", { class: "sections" });
  const path = `/api/tasks/${encodeURIComponent(id)}`;
  const draw = coalesced(async () => {
    /** @type {{ text: string, answer: { runs: string[][] } | null, record: Task | null, timeline: import("../lib/timeline.js").Moment[], risks: Record<string, string[]> }} */
    const { text, answer, record, timeline: moments, risks } = await get(path);
    const state = ending(record?.ending ?? "running");
    const opened = [...view.querySelectorAll("details")].map((details) => details.open);
    const from =
      record &&
      `${day(record.started)} ${time(record.started)} · ${channelName(page, record.origin.address.channel)}`;
    fill(
      view,
      card(
        h("div", { class: "byline" }, badge(state.text, state.tone), h("small", {}, from)),
        h("h2", { class: "prose" }, text),
        answer && styled(answer.runs),
      ),
      record &&
        figures(
          [duration(record.ms), t("Time", "用时")],
          [count(record.spent.steps), t("Steps", "步骤")],
          [count(record.spent.input + record.spent.output), t("Tokens", "Token")],
        ),
      moments.length > 0 && section(t("Timeline", "时间线"), timeline(moments, risks)),
    );
    view.querySelectorAll("details").forEach((details, index) => (details.open = !!opened[index]));
  });
  page.title(t("Task", "任务详情"));
  page.actions(downloadButton(`${path}/export`, t("Export for a bug report", "导出，用于反馈问题")));
  page.on("gateway", ({ kind, task, into }) => (kind === "paused" || `${into ?? task}` === id) && draw());
  page.on("connected", draw);
  await draw();
  return view;
}

/** @param {Page} page @param {Task} record */
function taskRow(page, { task, text, started, ms, ending: name, origin }) {
  const { icon, tone, text: state } = ending(name);
  const detail = [
    name !== "done" && state,
    time(started),
    duration(ms),
    channelName(page, origin.address.channel),
  ];
  return row({
    icon,
    tone,
    title: h("span", { class: "clamped" }, text || t("Files", "文件")),
    detail: detail.filter(Boolean).join(" · "),
    href: `#tasks/${task}`,
  });
}

async function erase() {
  const { running, asking } = await get("/api/activity");
  const goes = [
    t("All past tasks and their timelines", "所有历史任务及其时间线"),
    t("The console's chat, with its pictures and files", "控制台的聊天记录，包括图片和文件"),
    t("What the model is told of each chat's last tasks", "模型对各个聊天中最近任务的记忆"),
  ];
  const stays = [
    !!running && t("The running task and those that wait", "正在执行和排队的任务"),
    asking && t("The open question, which you can still answer", "尚未回答的问题，仍可继续回答"),
    t("The audit log", "审计记录"),
    t("Schedules, scripts, routines, skills and remembered facts", "定时任务、脚本、例程、技能和记住的内容"),
  ];
  if (await confirmRemoval(t("Erase the history?", "清除历史记录？"), { goes, stays }, t("Erase", "清除")))
    await call("DELETE", "/api/tasks");
}

/** @param {Page} page */
export default async function tasks(page) {
  if (page.args[0]) return taskPage(page, page.args[0]);
  const view = h("div", { class: "sections" });
  /** @param {Task[]} newer */
  async function load(newer) {
    const after = newer.length ? `?after=${newer.at(-1)?.task}` : "";
    const [{ tasks, more }, { running }] = await Promise.all([
      get(`/api/tasks${after}`),
      get("/api/activity"),
    ]);
    /** @type {Task[]} */
    const all = [...newer, ...tasks];
    const days = all.map((record) => day(record.started));
    const now = ending("running");
    fill(
      view,
      running &&
        section(
          now.text,
          list(
            row({
              icon: now.icon,
              title: h("span", { class: "clamped" }, running.text),
              href: `#tasks/${running.task}`,
            }),
          ),
        ),
      [...new Set(days)].map((name) =>
        section(
          name,
          list(all.filter((_, index) => days[index] === name).map((record) => taskRow(page, record))),
        ),
      ),
      more && button(t("Show older", "显示更早的"), () => load(all)),
      !all.length &&
        !running &&
        empty(
          "list",
          t("No tasks yet", "还没有任务"),
          h(
            "p",
            { class: "muted" },
            t("Each task appears here, step by step.", "每个任务的每一步都会记录在这里。"),
          ),
          h("a", { class: "button", href: "#chat" }, t("Give an order", "去下指令")),
        ),
    );
  }
  page.actions(iconButton("trash", t("Erase the history", "清除历史记录"), erase));
  await page.follow(() => load([]), "started", "ended", "erased");
  return view;
}
