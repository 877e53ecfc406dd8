// The daemon's files. A link or an <img> cannot send the session key, so they are fetched for it.

import { post, request } from "./api.js";
import { h } from "./dom.js";
import { iconButton, toast } from "./ui.js";
import { t } from "./words.js";

/** @param {string} path @param {string} [name] Otherwise the daemon names it. */
export async function saveFile(path, name = "") {
  const { url } = await post("/api/tickets", { path });
  h("a", { href: url, download: name }).click();
}

/** Saves a text that only the page has. @param {string} name @param {string} text */
export async function saveText(name, text) {
  // The Android app's WebView cannot download a blob.
  if (navigator.userAgent.endsWith(" TaplineApp")) {
    const { path } = await post("/api/device/downloads", { name, text });
    return toast(t(`Saved as ${path}`, `已保存为 ${path}`));
  }
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** @param {string} path @param {string} label */
export const downloadButton = (path, label) => iconButton("download", label, () => saveFile(path));

/**
 * Loads a picture once it comes into view.
 * @param {HTMLImageElement} image
 * @param {string} path
 * @param {AbortSignal} signal Frees it.
 */
export function loadWhenSeen(image, path, signal) {
  const observer = new IntersectionObserver(async (entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    try {
      const response = await request(path, { signal });
      image.src = URL.createObjectURL(await response.blob());
    } catch {
      image.dispatchEvent(new Event("error"));
    }
  });
  observer.observe(image);
  signal.addEventListener("abort", () => {
    observer.disconnect();
    URL.revokeObjectURL(image.src);
  });
}
