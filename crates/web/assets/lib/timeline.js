// A task's events, in order. Its looks are in pages/tasks.css.

import { auditDetail, auditLooks, stepResult } from "./audit-entries.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { count, duration, say, t } from "./words.js";

/** @typedef {{ at: string, event: { event: string, [field: string]: any } }} Moment */

/** @param {unknown} value */
const json = (value) => JSON.stringify(value, null, 2);

/**
 * @param {import("./icons.js").Icon} name
 * @param {import("./ui.js").Tone} tone
 * @param {string} title
 * @param {(string | false)[]} facts
 * @param {string} raw
 */
function entry(name, tone, title, facts, raw) {
  const text = h(
    "span",
    { class: "row-text" },
    h("span", {}, title),
    h("small", {}, facts.filter(Boolean).join(" · ")),
  );
  const head = h("summary", {}, h("span", { class: `tile ${tone}` }, icon(name)), text, icon("next"));
  return h("li", {}, h("details", {}, head, h("pre", { tabindex: 0 }, raw)));
}

/** @param {Moment[]} moments @param {Record<string, string[]>} risks Their names. */
export function timeline(moments, risks) {
  let doing = "";
  const entries = moments.map(({ event }, index) => {
    switch (event.event) {
      case "shown": {
        const lines = event.text.trim().split("\n").length;
        const facts = [
          t(lines === 1 ? "1 line" : `${lines} lines`, `${lines} 行`),
          event.image && t("with a screenshot", "附截图"),
        ];
        return entry("eye", "plain", t("Shown to the model", "发给模型的内容"), facts, event.text);
      }
      case "decided": {
        const [input, output, cached] = [event.usage.input, event.usage.output, event.usage.cached].map(
          count,
        );
        const tokens = t(`${input} tokens in, ${output} out`, `输入 ${input}，输出 ${output} token`);
        const facts = [
          duration(event.ms),
          tokens,
          event.usage.cached > 0 && t(`${cached} cached`, `缓存 ${cached}`),
        ];
        return entry("spark", "plain", t("The model's reply", "模型的回复"), facts, json(event.reply));
      }
      case "opinion": {
        const tokens = count(event.usage.input + event.usage.output);
        const facts = [duration(event.ms), t(`${tokens} tokens`, `${tokens} token`)];
        return entry(
          "spark",
          "plain",
          t("Second opinion", "复核意见"),
          facts,
          `${event.asked}\n\n${event.reply}`,
        );
      }
      case "resolved":
        doing = say(event.doing);
        return (
          index === moments.length - 1 && entry("play", "good", doing, [event.step.tool], json(event.step))
        );
      case "done": {
        const title = doing || say(event.doing) || event.step.tool;
        const facts = [
          duration(event.ms),
          event.changed === false && t("nothing changed", "屏幕没有变化"),
          !event.ok && stepResult(event),
        ];
        doing = "";
        return entry(
          event.ok ? "check" : "close",
          event.ok ? "good" : "bad",
          title,
          facts,
          `${json(event.step)}\n${stepResult(event)}`,
        );
      }
      case "judged": {
        /** @type {Record<string, string>} */
        const verdicts = {
          asked: t("Asked the owner", "询问主人"),
          denied: t("Denied", "已拒绝"),
        };
        const title = verdicts[event.verdict];
        return (
          title &&
          entry(
            "shield",
            event.verdict === "denied" ? "bad" : "warn",
            title,
            [say(risks[event.risk])],
            json(event.step),
          )
        );
      }
      case "approval":
      case "correction":
      case "answer":
      case "pause": {
        const audited = /** @type {any} */ (event);
        const detail = auditDetail(audited);
        return entry(...auditLooks(audited), [detail.replaceAll("\n", " · ")], detail || json(event));
      }
      default:
        return entry("code", "plain", event.event, [], json(event));
    }
  });
  return h("ol", { class: "card timeline" }, entries);
}
