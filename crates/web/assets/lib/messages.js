// The chat's bubbles. Their looks are in pages/chat.css.

import { h } from "./dom.js";
import { loadWhenSeen, saveFile } from "./files.js";
import { icon } from "./icons.js";
import { button, dialog, styled } from "./ui.js";
import { t, time } from "./words.js";

/** @typedef {{ id: string, at: string, from_owner: boolean, lasting_choices: boolean, pieces: { kind: string, [field: string]: any }[] }} Message */
/** @typedef {{ label: string, reply: string, style?: string }} Choice */

/** @type {Record<string, string>} */
const BUTTON_KINDS = { allow: "primary", deny: "danger" };

/** @param {Message["pieces"][number]} piece @param {AbortSignal} signal */
function picture({ url, width, height }, signal) {
  const alt = t("Screenshot", "截图");
  const image = h("img", { alt, width, height });
  const enlarge = () => dialog(alt, h("img", { class: "enlarged", src: image.src, alt }));
  const frame = h("button", { class: "picture", onclick: enlarge }, image);
  image.onerror = () =>
    frame.replaceWith(h("small", {}, t("This picture is no longer kept.", "这张图片已被清理。")));
  loadWhenSeen(image, url, signal);
  return frame;
}

/** @param {Choice[]} choices @param {(text: string) => unknown} send */
export const choiceButtons = (choices, send) =>
  h(
    "fieldset",
    { class: "choices" },
    choices.map(({ label, reply, style }) =>
      button(label, () => send(reply), { kind: BUTTON_KINDS[style ?? ""] }),
    ),
  );

/** @param {Message["pieces"][number]} piece @param {(text: string) => unknown} send @param {AbortSignal} signal */
function draw(piece, send, signal) {
  switch (piece.kind) {
    case "styled":
      return styled(piece.runs);
    case "image":
      return picture(piece, signal);
    case "file":
      return button(piece.name, () => saveFile(piece.url, piece.name), {
        kind: "small file",
        icon: "download",
      });
    case "choices":
      return choiceButtons(piece.choices, send);
    case "figures":
      return null;
    default:
      return h("p", {}, piece.text);
  }
}

/** @param {Message} message @param {(text: string) => unknown} send @param {AbortSignal} signal */
export function bubble({ at, from_owner, pieces }, send, signal) {
  const figures = pieces.find((piece) => piece.kind === "figures");
  const tone = figures?.ending === "done" ? "good" : figures?.ending === "failed" ? "bad" : "plain";
  return h(
    "div",
    { class: `message ${from_owner ? "mine" : ""}` },
    h(
      "div",
      { class: "bubble", title: time(at) },
      pieces.map((piece) => draw(piece, send, signal)),
    ),
    figures &&
      h(
        "a",
        { class: `figures-line ${tone}`, href: `#tasks/${figures.task}` },
        icon(tone === "good" ? "check" : "alert"),
        figures.text,
        icon("next"),
      ),
  );
}
