// The shell: navigation, and the page that the address names.

import { get, Refusal } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { icon } from "./lib/icons.js";
import { connect, follow, on } from "./lib/live.js";
import { pref } from "./lib/prefs.js";
import { sessionKey } from "./lib/session.js";
import { button, empty, messageOf, toast, toasts } from "./lib/ui.js";
import { say, t } from "./lib/words.js";
import { groups, pages } from "./pages.js";

/** @import { Child } from "./lib/dom.js" */
/** @import { Entry } from "./pages.js" */

/**
 * What a page is given.
 * @typedef {object} Page
 * @property {string[]} args What follows its name in the address.
 * @property {AbortSignal} signal Aborted when the page is left.
 * @property {(topic: string, listener: (data: any) => unknown) => void} on Live news until then.
 * @property {(draw: () => Promise<unknown>, ...causes: string[]) => Promise<void>} follow Draws now, after
 * each reconnection, and at each of these topics or kinds of task event.
 * @property {(text: string) => void} title
 * @property {(...buttons: Child[]) => void} actions Puts buttons in the top bar.
 * @property {() => Promise<void>} redraw Builds the page anew.
 * @property {Entry[]} pages Those that this daemon has.
 * @property {{ version: string, extensions: string[], labels: Record<string, string[]>, fresh: boolean, demo: boolean }} about
 */

if (location.pathname === "/signin" || !sessionKey()) await (await import("./signin.js")).signIn();
const about = await get("/api/about");
const present = pages.filter((entry) => !entry.needs || about.extensions.includes(entry.needs));
const nav = h("nav");
const bar = h("header", { class: "bar" });
const offline = h("div", { class: "offline", role: "status" });
const main = h("main");
let visit = new AbortController();
let shownAt = "";

/** @param {Entry} current @param {string[]} inUse */
function drawNav(current, inUse) {
  /** @param {Entry} entry */
  const link = (entry) => {
    const within = entry.name === "more" && current.place !== "tab";
    const attributes = {
      href: `#${entry.name}`,
      class: `${entry.place === "tab" ? "tab" : ""} ${within ? "within" : ""}`,
      "aria-current": entry === current && "page",
    };
    return h("a", attributes, icon(entry.icon), say(entry.title));
  };
  const shown = present.filter((entry) => !entry.onceUsed || entry === current || inUse.includes(entry.name));
  /** @param {string} place */
  const linksIn = (place) => shown.filter((entry) => entry.place === place).map(link);
  const grouped = Object.entries(groups).map(([place, title]) => {
    const links = linksIn(place);
    const attributes = { class: "group", role: "group", "aria-label": say(title) };
    return links.length > 0 && h("div", attributes, h("small", {}, say(title)), links);
  });
  const tabs = linksIn("tab");
  const brand = h("div", { class: "brand" }, h("img", { src: "/icon.svg", alt: "" }), "Tapline");
  fill(nav, brand, tabs.slice(0, -1), grouped, tabs.at(-1));
}

/** @param {string} name */
function loadStyle(name) {
  const href = `/pages/${name}.css`;
  if (document.querySelector(`link[href="${href}"]`)) return;
  return new Promise((done) =>
    document.head.append(h("link", { rel: "stylesheet", href, onload: done, onerror: done })),
  );
}

function firstPage() {
  if (location.pathname === "/debug.html") return "debug";
  return about.fresh && pref("setup") !== "seen" ? "setup" : "chat";
}

async function show() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [name, ...args] = (location.hash.slice(1) || firstPage()).replace(/\/$/, "").split("/");
  const entry = present.find((entry) => entry.name === name) ?? present[0];
  const heading = h("h1", { tabindex: -1 }, say(entry.title));
  const buttons = h("div", { class: "bar-actions" });
  const askedInUse = get("/api/in-use").catch(() => []);
  /** @type {Child} */
  let content;
  try {
    /** @type {Page} */
    const page = {
      args: args.map(decodeURIComponent),
      signal,
      on: (topic, listener) => on(topic, listener, signal),
      follow: (draw, ...causes) => follow(draw, causes, signal),
      title: (text) => fill(heading, text),
      actions: (...children) => fill(buttons, ...children),
      redraw: async () => (signal.aborted ? undefined : show()),
      pages: present,
      about,
    };
    const [module] = await Promise.all([
      import(`./pages/${entry.name}.js`),
      entry.styled && loadStyle(entry.name),
    ]);
    content = await module.default(page);
  } catch (error) {
    content = empty(
      "alert",
      messageOf(error),
      button(t("Try again", "重试"), () => location.reload()),
    );
  }
  const inUse = await askedInUse;
  if (signal.aborted) return;

  const up = args.length ? [entry.name, ...args.slice(0, -1)].join("/") : entry.place !== "tab" && "more";
  const back = {
    class: `button round quiet ${args.length ? "" : "to-more"}`,
    "aria-label": t("Back", "返回"),
  };
  const moved = shownAt !== location.href;
  const top = main.scrollTop;
  document.body.dataset.layout = entry.layout ?? "column";
  // By this ending the policy knows the console in a browser on the phone, and hides it from the agent.
  document.title = `${heading.textContent} · Tapline`;
  drawNav(entry, inUse);
  fill(bar, up && h("a", { ...back, href: `#${up}` }, icon("back")), heading, buttons);
  fill(main, h("div", { class: `page page-${entry.name} ${moved ? "arriving" : ""}` }, content));
  main.scrollTop = moved ? 0 : top;
  if (moved) document.querySelectorAll("dialog").forEach((open) => open.close());
  // A screen reader then starts at the new page.
  if (moved && shownAt) heading.focus();
  shownAt = location.href;
}

on("connected", () => fill(offline));
on("disconnected", () => fill(offline, t("Reconnecting to Tapline…", "正在重新连接 Tapline…")));
on("refused", () => get("/api/about").then(connect));
// A read that news has prompted has no button to fail on. A lost connection has its banner.
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  if (event.reason.status) toast(event.reason.message, "bad");
});
addEventListener("hashchange", show);
await show();
fill(document.body, nav, h("div", { class: "frame" }, bar, offline, main), toasts);
connect();
