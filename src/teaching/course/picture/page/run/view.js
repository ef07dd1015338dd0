// The page for a run: its source, what is waiting, its data, its output and its calls.

import { button, checkbox, countOf, html } from "../elements.js";
import { Timeline } from "../timeline.js";
import { CallTree } from "./call-tree.js";
import { Diagram } from "./diagram.js";
import { Wording } from "./wording.js";

/** @typedef {import("./run.js").Step} Step */

/** How many lines of source are there to scroll through, on each side of the current form. */
const LINES_AROUND = 80;
const OUTPUT_SHOWN = 5000;

/**
 * @param {string} title
 * @param {import("../elements.js").Content[]} contents
 */
const panel = (title, ...contents) => html("section", {}, html("h2", {}, title), ...contents);

/** @param {string} name */
const scrolling = (name) => ({ tabindex: 0, role: "group", "aria-label": name });

export class RunView {
  sourceName = html("span", { class: "quiet" });
  source = html("div", { class: "source", ...scrolling("Source text") });
  waiting = html("div", { class: "waiting-forms" });
  data = html("div", { class: "data", ...scrolling("Boxes and arrows") });
  output = html("pre", { class: "output", ...scrolling("Output so far") });

  /** @param {import("./run.js").Run} run */
  constructor(run) {
    this.run = run;
    this.wording = new Wording(run);
    this.timeline = new Timeline(run.steps.length - 1, () => this.showStep());
    const goTo = (/** @type {number} */ step) => this.timeline.goTo(step);
    this.diagram = new Diagram(run, this.wording, (step) => {
      goTo(step);
      // The box that had the focus is gone.
      this.data.focus({ preventScroll: true });
    });
    this.callTree = run.calls.length > 0 ? new CallTree(run, this.wording, goTo) : null;
  }

  /** @param {HTMLElement} page */
  show(page) {
    const { timeline, callTree, run } = this;
    const over = button("Step over", () => timeline.goTo(this.stepOver()));
    const conses = checkbox("Boards as conses", (isChecked) => {
      this.diagram.drawsBoards = !isChecked;
      this.showStep();
    });
    const key =
      "Choose a box to go to the step that made its value. A thick outline marks what is new, " +
      "✎ what has just been changed, and a slash NIL.";
    const source = panel("Source", this.source);
    source.firstElementChild?.append(" ", this.sourceName);
    const output = run.notes.output.length > 0 && panel("Output", this.output);
    page.append(
      html("h1", {}, "Run ", html("code", {}, document.title)),
      html("p", { class: "summary" }, this.limits()),
      timeline.desk([over], [conses]),
      html(
        "div",
        { class: "panels" },
        html("div", {}, source, panel("Waiting", this.waiting), output),
        panel("Variables and data", this.data, html("p", { class: "quiet" }, key)),
      ),
    );
    if (callTree) {
      const summary = html("p", { class: "summary" }, callTree.summary());
      page.append(panel("Calls", summary, callTree.rows.element, callTree.chosen));
    }
    timeline.goTo(run.notes.failure ? timeline.last : 0);
  }

  limits() {
    const { detailEnds, isCutShort } = this.run.notes;
    if (detailEnds === null) return "";
    const steps = countOf(this.run.stepAt(detailEnds), "step");
    const calls = countOf(this.run.calls.length, "call");
    return (
      `This run is too long to keep whole. After ${steps}, only its calls are kept` +
      (isCutShort ? `, and after ${calls}, nothing is.` : ".")
    );
  }

  /** The step at which the current form or call is done. */
  stepOver() {
    const { kind, evaluation } = this.run.steps[this.timeline.step];
    if (kind !== "enter") return this.timeline.step + 1;
    const after = this.run.stepAt(evaluation.ends);
    // A form that only hands on a value has no step for that, so the one before shows it.
    const isHandedOn = evaluation.result && this.run.steps[after].time > evaluation.ends;
    return isHandedOn ? after - 1 : after;
  }

  showStep() {
    const step = this.run.steps[this.timeline.step];
    const before = this.run.steps[this.timeline.step - 1]?.time ?? step.time;
    this.timeline.story.textContent = this.wording.story(step, before);
    this.showSource(step);
    if (this.run.hasDetail(step.time)) {
      const lines = this.wording.waiting(step).map((line) => html("code", {}, ...line));
      this.waiting.replaceChildren(...lines);
      this.data.replaceChildren(this.diagram.draw(step, before));
      this.data.scrollTop = this.data.scrollHeight;
    } else {
      for (const element of [this.waiting, this.data])
        element.replaceChildren("Not kept this far.");
    }
    const printed = this.run.notes.output.filter(([time]) => time <= step.time);
    this.output.textContent = printed
      .slice(-OUTPUT_SHOWN)
      .map(([, text]) => text)
      .join("")
      .slice(-OUTPUT_SHOWN);
    this.output.scrollTop = this.output.scrollHeight;
    this.callTree?.show(step);
  }

  /** @param {Step} step */
  showSource({ evaluation }) {
    const { text } = evaluation.code;
    this.sourceName.textContent = text ? this.run.notes.sources[text.source].name : "";
    if (!text) return this.source.replaceChildren("This code was made by the program.");
    const [start, end] = text.range;
    const earlier = this.run.slice(text.source, 0, start).split("\n");
    const later = this.run.slice(text.source, end, Infinity).split("\n", LINES_AROUND);
    const look = evaluation.isFunction ? "whole" : "";
    const mark = html("mark", { class: look }, this.run.slice(text.source, start, end));
    const code = html(
      "pre",
      {},
      earlier.slice(-LINES_AROUND).join("\n"),
      mark,
      later.join("\n").trimEnd(),
    );
    const first = Math.max(earlier.length - LINES_AROUND, 0) + 1;
    const numbers = code.textContent.split("\n").map((_, index) => first + index);
    const { scrollTop } = this.source;
    this.source.replaceChildren(html("pre", { class: "numbers" }, numbers.join("\n")), code);
    const [top, room] = [mark.offsetTop, this.source.clientHeight];
    const isInView =
      top >= scrollTop && top + Math.min(mark.offsetHeight, room / 2) <= scrollTop + room;
    this.source.scrollTop = isInView ? scrollTop : top - room / 4;
  }
}
