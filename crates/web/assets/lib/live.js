// The daemon's news, over one connection that is open only while the page is in view.
// Topics: "gateway" (tasks), "status", "chat", any that a route announces, "disconnected",
// and "connected", after which whatever was missed must be read anew.

import { sessionKey, withSession } from "./session.js";

const news = new EventTarget();
/** @type {EventSource | undefined} */
let source;

/** @param {string} topic @param {unknown} [detail] */
const tell = (topic, detail) => news.dispatchEvent(new CustomEvent(topic, { detail }));

/** @param {string} topic @param {(data: any) => unknown} listener @param {AbortSignal} [signal] */
export function on(topic, listener, signal) {
  news.addEventListener(topic, (event) => listener(/** @type {CustomEvent} */ (event).detail), { signal });
}

export function connect() {
  source?.close();
  if (document.hidden || !sessionKey()) return;
  source = new EventSource(withSession("/api/events"));
  source.onmessage = (event) => {
    const { topic, data } = JSON.parse(event.data);
    tell(topic, data);
  };
  source.onerror = () => {
    // It gives up only when it is refused, as after signing out.
    if (source?.readyState === EventSource.CLOSED) tell("refused");
    tell("disconnected");
  };
}

document.addEventListener("visibilitychange", connect);

/**
 * Wraps a read so that a burst of news costs one more read, and answers never overtake each other.
 * @param {() => Promise<unknown>} read
 */
export function coalesced(read) {
  let reading = false;
  let again = false;
  return async () => {
    again = true;
    if (reading) return;
    reading = true;
    try {
      while (again) {
        again = false;
        await read();
      }
    } finally {
      reading = false;
    }
  };
}

/**
 * Draws now, and again whenever what is shown may have become untrue.
 * @param {() => Promise<unknown>} draw
 * @param {string[]} causes Topics, or kinds of "gateway".
 * @param {AbortSignal} signal
 */
export function follow(draw, causes, signal) {
  const redraw = coalesced(draw);
  for (const topic of ["connected", ...causes]) on(topic, redraw, signal);
  on("gateway", ({ kind }) => causes.includes(kind) && redraw(), signal);
  return redraw();
}

/** Makes a test of whether a value differs from the one before, so that the same is not drawn again. */
export function changeDetector() {
  let last = "";
  return (/** @type {unknown} */ value) => last !== (last = JSON.stringify(value));
}
