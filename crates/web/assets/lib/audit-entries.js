// What the audit log's entries are called, on its own page and in a task's timeline.

import { say, t } from "./words.js";

/** @typedef {{ kind: string, ok?: boolean, paused?: boolean, doing?: import("./words.js").Words } & Partial<Record<"text" | "reply" | "step" | "result" | "result_zh" | "summary" | "summary_zh" | "verdict" | "consent" | "standing", string>>} AuditEvent */

/** @param {AuditEvent} event @returns {[import("./icons.js").Icon, import("./ui.js").Tone, string]} */
export function auditLooks({ kind, verdict, standing, consent, ok, paused }) {
  /** @type {Record<string, ReturnType<typeof auditLooks>>} */
  const all = {
    order: ["chat", "plain", t("Order", "指令")],
    correction: ["edit", "warn", t("Correction", "纠正")],
    answer: ["chat", "plain", t("The owner's answer", "主人的回答")],
    "pause true": ["pause", "plain", t("Paused", "已暂停")],
    "pause false": ["play", "plain", t("Resumed", "已继续")],
    decision: ["spark", "plain", t("Decision", "模型决定")],
    opinion: ["spark", "plain", t("Second opinion", "复核意见")],
    "verdict allowed": ["shield", "plain", t("Allowed", "允许")],
    "verdict asked": ["shield", "warn", t("Needs approval", "需要批准")],
    "verdict approved": ["shield", "good", t("Still as approved", "与批准时一致")],
    "verdict denied": ["shield", "bad", t("Denied", "禁止")],
    "approval given": ["person", "good", t("Approved", "已批准")],
    "approval recipient": [
      "shield",
      "good",
      t("Not asked: allowed by /always", "未询问：已通过 /always 允许"),
    ],
    "approval schedule": ["shield", "good", t("Not asked: approved ahead", "未询问：已预先批准")],
    "approval denied": ["person", "bad", t("Refused", "已拒绝")],
    "approval corrected": ["person", "warn", t("Corrected instead", "改为纠正")],
    "approval unanswered": ["clock", "warn", t("Not answered", "未回答")],
    "step true": ["check", "good", t("Done", "已执行")],
    "step false": ["close", "bad", t("Not done", "未执行")],
  };
  const name = `${kind} ${verdict ?? standing ?? consent ?? ok ?? paused ?? ""}`.trim();
  return all[name] ?? ["code", "plain", name];
}

/** The tools that a raw reply names; the export has all of it. @param {string} reply */
const calls = (reply) => [...reply.matchAll(/"name":"(\w+)"/g)].map((found) => found[1]).join(", ") || reply;

/** @param {Record<string, any>} end Of a step. */
export const stepResult = ({ result = "", result_zh }) => t(result, result_zh || result);

/** @param {AuditEvent} event */
export function auditDetail(event) {
  const { text, reply, summary, summary_zh, step, doing } = event;
  if (summary) return t(summary, summary_zh || summary);
  if (step) return [say(doing) || step, stepResult(event)].filter(Boolean).join("\n");
  return reply ? calls(reply) : (text ?? "");
}
