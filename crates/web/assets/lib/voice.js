// Lends the daemon a microphone and a voice. It is the daemon that hears where speech ends.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { on } from "./live.js";
import { lang } from "./prefs.js";
import { socketTo } from "./session.js";
import { toast } from "./ui.js";
import { t } from "./words.js";

/**
 * @typedef {object} News
 * @property {"open" | "level" | "partial" | "recognising" | "heard" | "failed" | "closed"} kind
 * @property {string} text
 * @property {number} loudness
 * @property {boolean} speaking
 * @property {string} verdict
 * @property {string | null} direction
 * @property {[string, number][]} scores
 */

const RATE = 16000;
const hush = () => globalThis.speechSynthesis?.cancel();
on("gateway", ({ kind }) => kind === "asked" && hush());

/** @param {string} text @param {string} language */
function speak(text, language) {
  const voices = globalThis.speechSynthesis?.getVoices() ?? [];
  // A remote voice would send the answer to the browser's maker.
  const voice = voices.find((voice) => voice.localService && voice.lang.startsWith(language));
  if (voice) speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(text), { voice }));
}

/** @param {(samples: Int16Array) => void} take @param {AbortSignal} signal */
async function record(take, signal) {
  const context = new AudioContext({ sampleRate: RATE });
  signal.addEventListener("abort", () => context.close());
  // Gain control would raise a quiet room to the level of speech.
  const stream = await navigator.mediaDevices.getUserMedia({ audio: { autoGainControl: false } });
  const end = () => stream.getTracks().forEach((track) => track.stop());
  if (signal.aborted) return end();
  signal.addEventListener("abort", end);
  await context.audioWorklet.addModule("/lib/recorder.js");
  const mono = { numberOfOutputs: 0, channelCount: 1, channelCountMode: /** @type {const} */ ("explicit") };
  const recorder = new AudioWorkletNode(context, "recorder", mono);
  recorder.port.onmessage = (event) => take(event.data);
  context.createMediaStreamSource(stream).connect(recorder);
}

const noMicrophone = () =>
  isSecureContext
    ? t("Allow the microphone for this page in the browser.", "请在浏览器中允许此页面使用麦克风。")
    : t(
        "A browser lends its microphone only to 127.0.0.1. Use the app, or forward the port.",
        "浏览器只允许 127.0.0.1 使用麦克风。请改用应用，或转发端口。",
      );

/**
 * Listens for one utterance, and returns the function that says it is complete.
 * @param {"chat" | "car"} to
 * @param {(news: News) => void} show
 * @param {AbortSignal} signal Drops what has not been understood yet.
 */
export function listen(to, show, signal) {
  hush();
  const socket = socketTo(`/api/listen?to=${to}&lang=${lang()}`);
  const recording = new AbortController();
  let heard = false;
  /** @param {string | Int16Array} data */
  const send = (data) => socket.readyState === WebSocket.OPEN && socket.send(data);
  /** @param {Partial<News>} news */
  const tell = (news) => show(/** @type {News} */ (news));
  const drop = () => heard || socket.close();
  const fail = () => {
    if (recording.signal.aborted) return;
    tell({ kind: "failed", text: noMicrophone() });
    socket.close();
  };
  signal.addEventListener("abort", drop);
  socket.onclose = () => {
    signal.removeEventListener("abort", drop);
    recording.abort();
    tell({ kind: "closed" });
  };
  socket.onmessage = (event) => {
    const news = JSON.parse(event.data);
    heard ||= news.kind === "heard";
    if (news.kind === "say") return speak(news.text, news.lang);
    if (news.kind === "recognising") recording.abort();
    if (news.record && !recording.signal.aborted) record(send, recording.signal).catch(fail);
    tell(news);
  };
  return () => {
    recording.abort();
    if (socket.readyState === WebSocket.CONNECTING) socket.close();
    else send('"release"');
  };
}

/**
 * The chat's microphone: a tap listens until a pause, or until the next tap.
 * @param {HTMLTextAreaElement} input Its placeholder shows what is being heard.
 * @param {AbortSignal} signal
 */
export function microphoneButton(input, signal) {
  const [label, prompt] = [t("Speak", "语音输入"), input.placeholder];
  const attributes = {
    type: "button",
    class: "button round quiet microphone",
    title: label,
    "aria-label": label,
  };
  const button = h("button", { ...attributes, "aria-pressed": "false" }, icon("mic"));
  /** @type {(() => void) | undefined} */
  let current;
  /** @param {string} placeholder @param {boolean} open */
  function looks(placeholder, open) {
    input.placeholder = placeholder;
    button.setAttribute("aria-pressed", `${open}`);
  }
  button.onclick = () => {
    if (current) return current();
    /** @param {News} news */
    function show(news) {
      if (current !== release) return;
      if (news.kind === "open") looks(t("Listening…", "正在聆听…"), true);
      else if (news.kind === "level") button.style.setProperty("--loudness", `${news.loudness}`);
      else if (news.kind === "partial") looks(news.text, true);
      else if (news.kind === "recognising") looks(t("Recognising…", "正在识别…"), false);
      else {
        if (news.kind === "failed") toast(news.text, "bad");
        current = undefined;
        looks(prompt, false);
      }
    }
    const release = (current = listen("chat", show, signal));
  };
  return button;
}
