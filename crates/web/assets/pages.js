// Every page. `#name/arg` loads `pages/name.js`, whose default export takes a Page (see app.js)
// and returns what to show.

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {[string, string]} title
 * @property {import("./lib/icons.js").Icon} icon
 * @property {"tab" | "more" | "hidden"} place Tabs are few; "more" lists the rest.
 * @property {[string, string]} [about] A line under its title in that list.
 * @property {string} [needs] Shown only where the daemon has this extension.
 * @property {boolean} [styled] Loads `pages/name.css` too.
 * @property {"wide" | "bare"} [layout] All the room beside the navigation, or the whole window.
 */

/** @type {Entry[]} */
export const pages = [{ name: "more", title: ["More", "更多"], icon: "more", place: "tab" }];
