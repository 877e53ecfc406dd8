// This browser's session key. `localStorage` is for one port alone, which a cookie is not.

const NAME = "session";

export const sessionKey = () => localStorage.getItem(NAME);

/** @param {string} key */
export const keepSessionKey = (key) => localStorage.setItem(NAME, key);

/** The page then loads as the sign-in form. Drafts stay, for when the owner is back. */
export function forgetSession() {
  localStorage.removeItem(NAME);
  location.reload();
}

/** For an event stream or a WebSocket, which take no header. @param {string} path */
export const withSession = (path) => `${path}${path.includes("?") ? "&" : "?"}session=${sessionKey()}`;

/** @param {string} path */
export const socketTo = (path) => new WebSocket(`ws://${location.host}${withSession(path)}`);
