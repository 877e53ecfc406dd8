// The audit log: who had what done.

import { get } from "../lib/api.js";
import { channelName } from "../lib/channels.js";
import { fill, h } from "../lib/dom.js";
import { downloadButton } from "../lib/files.js";
import { coalesced } from "../lib/live.js";
import { button, empty, list, row, section } from "../lib/ui.js";
import { day, t, time } from "../lib/words.js";

/** @import { Page } from "../app.js" */
/** @typedef {{ address: { channel: string }, owner: string | null }} Origin */
/** @typedef {{ at: string, task: number, asked_by: Origin, kind: string, by?: Origin | null, ok?: boolean } & Partial<Record<"text" | "reply" | "step" | "summary" | "verdict" | "consent", string>>} Entry */

/** @param {Entry} entry */
function looks({ kind, verdict, consent, ok }) {
  /** @type {Record<string, [import("../lib/icons.js").Icon, import("../lib/ui.js").Tone, string]>} */
  const all = {
    order: ["chat", "plain", t("Order", "指令")],
    decision: ["spark", "plain", t("Decision", "模型决定")],
    "verdict allowed": ["shield", "plain", t("Allowed", "允许")],
    "verdict asked": ["shield", "warn", t("Needs approval", "需要批准")],
    "verdict approved": ["shield", "good", t("Still as approved", "与批准时一致")],
    "verdict denied": ["shield", "bad", t("Denied", "禁止")],
    "approval given": ["person", "good", t("Approved", "已批准")],
    "approval denied": ["person", "bad", t("Refused", "已拒绝")],
    "approval corrected": ["person", "warn", t("Corrected instead", "改为纠正")],
    "approval unanswered": ["clock", "warn", t("Not answered", "未回答")],
    "step true": ["check", "good", t("Done", "已执行")],
    "step false": ["close", "bad", t("Not done", "未执行")],
  };
  return all[`${kind} ${verdict ?? consent ?? ok ?? ""}`.trim()];
}

/** The tools that a raw reply names; the export has all of it. @param {string} [reply] */
const calls = (reply) =>
  reply && ([...reply.matchAll(/"name":"(\w+)"/g)].map((found) => found[1]).join(", ") || reply);

/** @param {Page} page @param {Entry} entry */
function entryRow(page, entry) {
  const [icon, tone, name] = looks(entry);
  const { address, owner } = entry.by ?? entry.asked_by;
  const who = [channelName(page, address.channel), owner !== address.channel && owner];
  return row({
    icon,
    tone,
    title: [name, " · ", time(entry.at), " · ", who.filter(Boolean).join(" ")].join(""),
    detail: h(
      "span",
      { class: "prose clamped" },
      entry.text ?? calls(entry.reply) ?? entry.summary ?? entry.step,
    ),
  });
}

/** @param {Page} page */
export default async function audit(page) {
  const view = h("div", { class: "sections" });
  /** @param {Entry[]} newer */
  async function load(newer) {
    const { entries, more } = await get(`/api/audit?skip=${newer.length}`);
    /** @type {Entry[]} */
    const all = [...newer, ...entries];
    const on = (/** @type {string} */ name) => all.filter((entry) => day(entry.at) === name);
    fill(
      view,
      [...new Set(all.map((entry) => day(entry.at)))].map((name) =>
        section(name, list(on(name).map((entry) => entryRow(page, entry)))),
      ),
      more && button(t("Show older", "显示更早的"), () => load(all)),
      !all.length && empty("shield", t("Nothing has been done yet", "还没有任何记录")),
    );
  }
  const draw = coalesced(() => load([]));
  page.actions(downloadButton("/api/audit/export", t("Export the log", "导出记录")));
  page.on("happening", ({ kind }) => kind === "ended" && draw());
  await draw();
  return view;
}
