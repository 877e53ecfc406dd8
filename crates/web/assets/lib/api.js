import { lang } from "./prefs.js";
import { forgetSession, sessionKey } from "./session.js";
import { t } from "./words.js";

/** @typedef {RequestInit & { version?: string }} Options `version` is the one that a save may replace. */

/** The daemon's refusal, in words for the owner. */
export class Refusal extends Error {
  /** @param {number} status @param {{ message: string, field?: string, [more: string]: any }} details */
  constructor(status, details) {
    super(details.message);
    this.status = status;
    this.details = details;
  }
}

/**
 * Throws a Refusal unless the answer is a success.
 * @param {string} path
 * @param {RequestInit} [init]
 */
export async function request(path, init = {}) {
  const key = sessionKey();
  const headers = { "accept-language": lang(), authorization: `Session ${key}`, ...init.headers };
  const response = await fetch(path, { ...init, headers }).catch(() => {
    init.signal?.throwIfAborted();
    throw new Refusal(0, { message: t("Tapline cannot be reached.", "无法连接 Tapline。") });
  });
  // Another tab may have signed in again meanwhile, and its key must stay.
  if (response.status === 401 && sessionKey() === key) forgetSession();
  if (!response.ok) throw new Refusal(response.status, (await response.json()).error);
  return response;
}

/**
 * JSON in and out.
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export async function call(method, path, body, { version, ...init } = {}) {
  const headers = { "content-type": "application/json", ...(version && { "if-match": `"${version}"` }) };
  const response = await request(path, { ...init, method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  return text ? JSON.parse(text) : null;
}

/** @param {string} path */
export const get = (path) => call("GET", path);

/** @param {string} path @param {unknown} [body] @param {Options} [options] */
export const post = (path, body = {}, options = {}) => call("POST", path, body, options);
