// Outlines on a grid of 24.

import { drawing } from "./dom.js";

const ring = "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0";
const outlines = {
  alert: `${ring}M12 7.5v5.5m0 3.4v.1`,
  back: "M15 5l-7 7 7 7",
  bolt: "M13 3 5 13.5h6L11 21l8-10.5h-6Z",
  car: "M4 17v-5l2-6h12l2 6v5ZM4 12h16M7 17v2m10-2v2",
  chat: "M12 3.5a8.5 8.5 0 0 0-7.4 12.7l-1.1 4.3 4.3-1.1A8.5 8.5 0 1 0 12 3.5Z",
  check: "m5 12.5 4.5 4.5L19 7.5",
  clock: `${ring}M12 7v5l3.5 2`,
  close: "M6 6l12 12M18 6 6 18",
  code: "m8 7-5 5 5 5m8-10 5 5-5 5M13.5 5l-3 14",
  copy: "M9 9h11v11H9ZM15 5V4H4v11h1",
  download: "M12 4v11m-4.5-4 4.5 4.5 4.5-4.5M5 20h14",
  edit: "m4 20 1-4.5L16.5 4 20 7.5 8.5 19Z",
  eye: "M2.5 12S6 5.5 12 5.5s9.5 6.5 9.5 6.5-3.5 6.5-9.5 6.5S2.5 12 2.5 12ZM14.5 12a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0",
  globe: `${ring}M3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18`,
  key: "M12 15.5a4 4 0 1 1-8 0 4 4 0 0 1 8 0M11 12.5 19.5 4M16 7.5l3 3",
  leave: "M10 4H5v16h5m5-12 4 4-4 4m4-4H9",
  link: "M14 4h6v6m0-6-9 9m7 1v6H4V6h6",
  list: "M9 6h11M9 12h11M9 18h11M4 6h.5M4 12h.5M4 18h.5",
  lock: "M5 11h14v9H5Zm3 0V8a4 4 0 0 1 8 0v3",
  mic: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0Zm-3.5 5a6.5 6.5 0 0 0 13 0M12 17.5V21",
  more: "M4 4h6v6H4Zm10 0h6v6h-6ZM4 14h6v6H4Zm10 0h6v6h-6Z",
  next: "m9 5 7 7-7 7",
  pause: "M8.5 5v14m7-14v14",
  person: "M16 8a4 4 0 1 1-8 0 4 4 0 0 1 8 0M4.5 20.5c1-7 14-7 15 0",
  phone:
    "M8.5 2.5h7A2.5 2.5 0 0 1 18 5v14a2.5 2.5 0 0 1-2.5 2.5h-7A2.5 2.5 0 0 1 6 19V5a2.5 2.5 0 0 1 2.5-2.5ZM11 18h2",
  play: "M7.5 5v14L19 12Z",
  plus: "M12 5v14M5 12h14",
  pulse: "M3 12h4l3-7.5 4 15 3-7.5h4",
  qr: "M4 4h6v6H4Zm10 0h6v6h-6ZM4 14h6v6H4Zm10 0h2v3h4v3m-6 0h2m4-6h0",
  refresh: "M19.5 14.5A8 8 0 1 1 19 8m.5-4.5V8H15",
  send: "M12 19V5m-6 6 6-6 6 6",
  settings: "M4 7h9m4 0h3M4 17h3m4 0h9M17 7a2 2 0 1 1-4 0 2 2 0 0 1 4 0m-6 10a2 2 0 1 1-4 0 2 2 0 0 1 4 0",
  shield: "M12 3 4.5 6v6c0 4.5 3 7.5 7.5 9 4.5-1.5 7.5-4.5 7.5-9V6Z",
  spark: "M12 3c.7 5.5 3.5 8.3 9 9-5.5.7-8.3 3.5-9 9-.7-5.5-3.5-8.3-9-9 5.5-.7 8.3-3.5 9-9Z",
  stop: "M6.5 6.5h11v11h-11Z",
  theme: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5Z",
  tool: "M14.5 4a5 5 0 0 0-4.6 6.9L4 16.8 7.2 20l5.9-5.9A5 5 0 0 0 20 9l-3 2-3.5-3.5 2-3.4Z",
  trash: "M4 7h16M9.5 7V4h5v3M6 7l1 13h10l1-13",
  wifi: "M2.5 9a14 14 0 0 1 19 0M6 12.7a9 9 0 0 1 12 0M9.3 16.2a4 4 0 0 1 5.4 0M12 19.5v.1",
};

/** @typedef {keyof typeof outlines} Icon */

/** @param {Icon} name */
export const icon = (name) => drawing("icon", 24, outlines[name]);
