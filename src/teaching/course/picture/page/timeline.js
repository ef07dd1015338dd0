// The buttons, the slider and the keys that move through time, and a line that tells each step.

import { button, html } from "./elements.js";

export class Timeline {
  step = 0;
  story = html("p", { class: "story", "aria-live": "polite" });
  counter = html("span", { class: "quiet counter" });
  slider = html("input", { type: "range", min: 0, "aria-label": "Step" });

  /**
   * @param {number} last
   * @param {() => void} moved Is called whenever the step has changed.
   */
  constructor(last, moved) {
    this.last = last;
    this.moved = moved;
    this.slider.max = `${last}`;
    this.slider.addEventListener("input", () => this.goTo(this.slider.valueAsNumber));
  }

  /**
   * @param {HTMLElement[]} jumps More buttons, which go after Next.
   * @param {HTMLElement[]} settings
   */
  desk(jumps = [], settings = []) {
    const keys = /** @type {Record<string, () => void>} */ ({
      ArrowLeft: () => this.goTo(this.step - 1),
      ArrowRight: () => this.goTo(this.step + 1),
      Home: () => this.goTo(0),
      End: () => this.goTo(this.last),
    });
    addEventListener("keydown", (event) => {
      if (event.target === this.slider || event.altKey || !keys[event.key]) return;
      event.preventDefault();
      keys[event.key]();
    });
    const controls = html(
      "div",
      { class: "controls" },
      button("Start", keys.Home),
      button("← Back", keys.ArrowLeft),
      button("Next →", keys.ArrowRight),
      ...jumps,
      button("End", keys.End),
      this.slider,
      this.counter,
      ...settings,
    );
    return html("div", { class: "desk" }, controls, this.story);
  }

  /** @param {number} step */
  goTo(step) {
    this.step = Math.min(Math.max(step, 0), this.last);
    this.slider.value = `${this.step}`;
    const [now, last] = [this.step, this.last].map((index) => (index + 1).toLocaleString("en"));
    this.counter.textContent = `Step ${now} of ${last}`;
    this.moved();
  }
}
