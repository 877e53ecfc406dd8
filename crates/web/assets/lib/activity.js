// The running task, with its steps as they come. Its looks are in pages/chat.css.

import { get, post } from "./api.js";
import { channelName } from "./channels.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { changeDetector, coalesced } from "./live.js";
import { button, iconButton } from "./ui.js";
import { say, t } from "./words.js";

const STEPS_SHOWN = 4;

/** @param {import("../app.js").Page} page @param {() => void} showPhone */
export function activity(page, showPhone) {
  const [head, controls] = [h("div", { class: "row-text" }), h("div", { class: "bar-actions" })];
  const steps = h("ol", { "aria-live": "polite" });
  const asked = h("div", { class: "asked" });
  const view = h("div", { class: "activity", hidden: true }, h("header", {}, head, controls), steps, asked);
  const hasChanged = changeDetector();
  /** @type {HTMLElement | null} */
  let open = null;
  let shownTask = 0;

  /** @param {import("./timeline.js").Moment["event"]} event */
  function add(event) {
    if (event.event === "resolved") {
      // A step that waited for approval is resolved twice.
      open?.remove();
      open = steps.appendChild(h("li", {}, h("i", { class: "spinner" }), h("span", {}, say(event.doing))));
      if (steps.children.length > STEPS_SHOWN) steps.firstChild?.remove();
    } else if (event.event === "done" && open) {
      open.className = event.ok ? "good" : "bad";
      open.firstChild?.replaceWith(icon(event.ok ? "check" : "close"));
      open = null;
    }
  }

  /** @param {number} task */
  function begin(task) {
    [shownTask, open] = [task, null];
    fill(steps);
  }

  /** @param {string} verb */
  const steer = (verb) => () => post(`/api/activity/${verb}`);
  const stop = button(t("Stop", "停止"), steer("stop"), { kind: "danger small", icon: "stop" });
  const pause = iconButton("pause", t("Pause", "暂停"), steer("pause"));
  const resume = iconButton("play", t("Resume", "继续"), steer("resume"));
  fill(controls, pause, resume, stop);

  const draw = coalesced(async () => {
    const { running, waiting, asking, paused, question, driver, hand_over } = await get("/api/activity");
    if (running && running.task !== shownTask) {
      const { timeline } = await get(`/api/tasks/${running.task}`);
      begin(running.task);
      for (const moment of timeline) add(moment.event);
    }
    if (!running) begin(0);
    const working = running ? t("Working…", "正在执行…") : t("Waiting to be unlocked", "等待手机解锁");
    const moving = driver ? t("Driving by hand", "正在手动操作") : working;
    const state = paused ? t("Paused", "已暂停") : asking ? t("Waiting for an answer", "等待回答") : moving;
    const facts = [
      waiting.length > 0 && t(`${waiting.length} waiting`, `${waiting.length} 个排队`),
      running && running.channel !== "console" && channelName(page, running.channel),
      running?.text,
    ];
    fill(head, h("span", { role: "status" }, state), h("small", {}, facts.filter(Boolean).join(" · ")));
    [view.hidden, pause.hidden, resume.hidden] = [
      !running && !paused && !driver && !waiting.length,
      paused,
      !paused,
    ];
    // A question needs the room.
    steps.hidden = asking;
    view.classList.toggle("moving", !!running && !paused && !asking && !driver);
    view.classList.toggle("handed-over", hand_over);
    // An answer that is being typed must outlast other news.
    if (!hasChanged([question, hand_over])) return;
    fill(
      asked,
      question && (await import("./question.js")).questionCard(question),
      hand_over && button(t("Do it here", "在这里操作"), showPhone, { kind: "small peek", icon: "phone" }),
    );
  });

  page.on("gateway", ({ kind, task, event }) => {
    if (kind === "started") begin(task);
    if (kind !== "step") draw();
    else if (task === shownTask) add(event);
  });
  page.on("connected", () => ((shownTask = 0), draw()));
  draw();
  return view;
}
