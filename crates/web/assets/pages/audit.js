// The audit log: who had what done.

import { get } from "../lib/api.js";
import { auditDetail, auditLooks } from "../lib/audit-entries.js";
import { channelName } from "../lib/channels.js";
import { fill, h } from "../lib/dom.js";
import { downloadButton } from "../lib/files.js";
import { button, empty, list, row, section } from "../lib/ui.js";
import { day, t, time } from "../lib/words.js";

/** @import { Page } from "../app.js" */
/** @typedef {{ address: { channel: string }, owner: string | null }} Origin */
/** @typedef {{ at: string, asked_by: Origin, by?: Origin | null } & import("../lib/audit-entries.js").AuditEvent} Entry */

/** Each step is several events, and a script's come many to the second. */
const PACE_MS = 2000;

/** @param {Page} page @param {Entry} entry */
function entryRow(page, entry) {
  const [icon, tone, name] = auditLooks(entry);
  // An approval that nobody gave just then names nobody.
  const person = entry.kind === "approval" ? entry.by : entry.asked_by;
  const channel = person?.address.channel;
  const who =
    channel &&
    [channelName(page, channel), person.owner !== channel && person.owner].filter(Boolean).join(" ");
  // Only a model's raw reply is cut short.
  const isRaw = entry.kind === "decision" || entry.kind === "opinion";
  const detail = h("span", { class: `prose ${isRaw ? "clamped" : ""}` }, auditDetail(entry));
  return row({ icon, tone, title: [name, time(entry.at), who].filter(Boolean).join(" · "), detail });
}

/** @param {Page} page */
export default async function audit(page) {
  const view = h("div", { class: "sections" });
  let showsOlder = false;
  /** @param {Entry[]} newer */
  async function load(newer) {
    showsOlder = newer.length > 0;
    const { entries, more } = await get(`/api/audit${newer.length ? `?after=${newer.at(-1)?.at}` : ""}`);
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
  page.actions(downloadButton("/api/audit/export", t("Export the log", "导出记录")));
  let pause = Promise.resolve();
  async function refresh() {
    await pause;
    // New entries would take away the older ones that are being read.
    if (showsOlder || page.signal.aborted) return;
    await load([]);
    pause = new Promise((done) => setTimeout(done, PACE_MS));
  }
  await page.follow(refresh, "started", "step", "ended");
  return view;
}
