// The page for hill climbing or best-first search: the states in the order explored.

import { drawState } from "./boards.js";
import { countOf, figure, html, svg } from "./elements.js";

/**
 * `from` counts the visits from 1.
 * @typedef {{ state: string, estimate: number, operator: string }} Neighbour
 * @typedef {Neighbour & { from: number | null, depth: number,
 *   neighbours: Neighbour[] | null }} Visit
 * @typedef {{ kind: "path", climbs: true | null, explored: number, visits: Visit[],
 *   ending: "goal" | "stuck" | "exhausted" | "stopped" }} PathNotes
 */

/** @param {PathNotes} notes */
function outcome({ ending, explored, visits }) {
  const [states, last] = [countOf(explored, "state"), visits[explored - 1]];
  const length = last ? `, by a path of ${countOf(last.depth, "move")}` : "";
  const sentences = {
    goal: `It reached the goal after exploring ${states}${length}.`,
    stuck: `It is stuck after ${states}: no neighbour of the last has a lower estimate.`,
    exhausted: `It explored ${states}, and found no goal.`,
    stopped: `It was stopped after ${states}. It may have been going round in circles.`,
  };
  return (
    sentences[ending] +
    (last ? "" : ` Only the first ${countOf(visits.length, "state")} are drawn.`)
  );
}

/** @param {Visit[]} visits */
function estimateChart(visits) {
  const [width, height, left, top, bottom] = [720, 150, 56, 12, 36];
  const estimates = visits.map((visit) => visit.estimate);
  const [low, high] = [Math.min(0, ...estimates), Math.max(...estimates)];
  const x = (/** @type {number} */ at) =>
    left + ((at + 0.5) * (width - left)) / Math.max(visits.length, 8);
  const y = (/** @type {number} */ estimate) =>
    top + ((high - estimate) * (height - top - bottom)) / (high - low || 1);
  const isSparse = visits.length <= 30;
  const numbered = isSparse ? [...visits.keys()] : [0, visits.length - 1];
  const base = height - bottom;
  return svg(
    "svg",
    {
      class: "chart",
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": "The estimate at each step",
    },
    svg("path", { class: "axis", d: `M${left} ${top}V${base}H${width}` }),
    ...[low, high].map((own) =>
      svg("text", { x: left - 8, y: y(own) + 4, "text-anchor": "end" }, figure(own)),
    ),
    ...numbered.map((at) =>
      svg("text", { x: x(at), y: base + 16, "text-anchor": "middle" }, `${at + 1}`),
    ),
    svg("text", { x: left, y: height - 4 }, "The estimated distance from the goal, at each step"),
    svg("polyline", { points: estimates.map((own, at) => `${x(at)},${y(own)}`).join(" ") }),
    ...(isSparse ? estimates.map((own, at) => svg("circle", { cx: x(at), cy: y(own), r: 4 })) : []),
  );
}

export class PathView {
  /** The first step at each state. */
  firstSteps = /** @type {Map<string, number>} */ (new Map());
  /** The step that explores a neighbour, by the step that made it and its state. */
  sequels = /** @type {Map<string, number>} */ (new Map());
  solution = /** @type {Set<number>} */ (new Set());

  /** @param {PathNotes} notes */
  constructor(notes) {
    this.notes = notes;
    const { visits, ending, explored } = notes;
    visits.forEach(({ state, from }, at) => {
      if (!this.firstSteps.has(state)) this.firstSteps.set(state, at + 1);
      this.sequels.set(`${from} ${state}`, at + 1);
    });
    let step = ending === "goal" && explored === visits.length ? explored : null;
    for (; step; step = visits[step - 1].from) this.solution.add(step);
  }

  /** @param {HTMLElement} page */
  show(page) {
    const { climbs, visits } = this.notes;
    const name = climbs ? "Hill climbing" : visits.length > 1 ? "Best-first search" : "Search";
    const key = this.solution.size > 0 && " ★ marks the path to the goal.";
    page.append(
      html("h1", {}, name, " ", html("code", {}, document.title)),
      html("p", { class: "summary" }, outcome(this.notes), key),
      estimateChart(visits),
      html("ol", { class: "visits" }, ...visits.map((visit, at) => this.visit(visit, at + 1))),
    );
  }

  /**
   * @param {Visit} visit
   * @param {number} step
   */
  visit(visit, step) {
    const ending = step === this.notes.explored ? this.notes.ending : null;
    const isOnPath = this.solution.has(step);
    const origin = visit.from === null ? "the start" : `from step ${visit.from}`;
    const title = `${isOnPath ? "★ " : ""}Step ${step}`;
    const card = this.card(visit, isOnPath ? "best" : "seen", title, origin);
    const neighbours = (visit.neighbours ?? []).map((own) => this.neighbour(own, visit, step));
    const verdict =
      (ending === "goal" && "The goal.") ||
      (ending === "stuck" &&
        `Stuck: this is not the goal, and no neighbour is below ${figure(visit.estimate)}.`);
    return html(
      "li",
      { class: ending === "stuck" ? "stuck" : "" },
      card,
      html(
        "div",
        { class: "neighbours" },
        verdict && html("p", { class: "verdict" }, verdict),
        ...neighbours,
      ),
    );
  }

  /**
   * @param {Neighbour} neighbour
   * @param {Visit} visit
   * @param {number} step
   */
  neighbour(neighbour, visit, step) {
    const sequel = this.sequels.get(`${step} ${neighbour.state}`);
    const first = this.firstSteps.get(neighbour.state) ?? Infinity;
    const change = ["better", "no better", "worse"][
      Math.sign(neighbour.estimate - visit.estimate) + 1
    ];
    const fate = sequel ? `: to step ${sequel}` : first <= step ? `: was step ${first}` : "";
    return this.card(neighbour, sequel ? "seen" : "untried", neighbour.operator, change + fate);
  }

  /**
   * @param {Neighbour} own
   * @param {string} look
   * @param {string} title
   * @param {string} note
   */
  card({ state, estimate }, look, title, note) {
    return html(
      "div",
      { class: `card ${look}` },
      html("span", { class: "top" }, title, html("b", { title: "Estimate" }, figure(estimate))),
      drawState(state),
      html("span", { class: "note" }, note),
    );
  }
}
