// One stick of the car's controller. It only reports where it is; the daemon decides what that means.

import { h } from "./dom.js";
import { icon } from "./icons.js";

/** An upright phone shows the controller turned a quarter, as car.css says. */
export const turned = matchMedia("(orientation: portrait) and (max-width: 700px)");

/**
 * @param {"drive" | "turn"} axis
 * @param {string} label
 * @param {[string, string][]} ends Direction and caption: below zero, then above.
 * @param {() => void} moved
 */
export function stick(axis, label, ends, moved) {
  const knob = h("div", { class: "knob" });
  const arrows = ends.map(([direction, caption]) =>
    h(
      "span",
      { class: `end ${direction}`, "data-direction": direction },
      icon("next"),
      h("small", {}, caption),
    ),
  );
  const range = { role: "slider", "aria-valuemin": -100, "aria-valuemax": 100, "aria-valuenow": 0 };
  const element = h(
    "div",
    { class: `stick ${axis}`, tabindex: 0, "aria-label": label, ...range },
    h("div", { class: "groove" }),
    arrows,
    knob,
  );
  /** @type {number | undefined} */
  let finger;
  const self = {
    element,
    value: 0,
    /** @param {number} value */
    set(value) {
      if (value === self.value) return;
      self.value = value;
      moved();
      element.style.setProperty("--at", `${value}`);
      element.setAttribute("aria-valuenow", `${Math.round(value * 100)}`);
    },
    letGo() {
      finger = undefined;
      element.classList.remove("held");
      self.set(0);
    },
  };
  /** @param {PointerEvent} event */
  function follow(event) {
    if (event.pointerId !== finger) return;
    const box = element.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left - box.width / 2, event.clientY - box.top - box.height / 2];
    const [right, up] = turned.matches ? [y, x] : [x, -y];
    const travel = (element.offsetWidth - knob.offsetWidth) / 2;
    self.set(Math.max(-1, Math.min(1, (axis === "drive" ? up : right) / travel)));
  }
  element.onpointerdown = (event) => {
    if (finger !== undefined || event.button) return;
    finger = event.pointerId;
    element.setPointerCapture(finger);
    element.classList.add("held");
    follow(event);
  };
  element.onpointermove = follow;
  // This also follows a touch that the system has taken over.
  element.onlostpointercapture = (event) => void (event.pointerId === finger && self.letGo());
  return self;
}
