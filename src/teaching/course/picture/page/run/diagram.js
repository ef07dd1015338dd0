// The variables of the running calls, and their data, as one drawing.

import { svg } from "../elements.js";
import { BOX_HEIGHT, Boxes, GAP, LETTER_WIDTH } from "./boxes.js";
import { indexAt } from "./data.js";

/**
 * @typedef {import("./boxes.js").Box} Box
 * @typedef {import("./run.js").Sighting} Sighting
 * @typedef {{ title: string, variables: [string, Sighting][] }} Frame
 */

/** Of a deep recursion, the outermost call is shown, and this many of the innermost. */
const MOST_FRAMES = 6;

/**
 * @param {import("./boxes.js").Arrow} arrow
 * @param {Box[]} boxes
 * @param {number} number Sets it a little apart from the arrows before it.
 */
function arrowPath({ from, to, way }, boxes, number) {
  const [x, y] = [from.x + from.width / 2, from.y + BOX_HEIGHT / 2];
  if (way === "down") return `M${x} ${y}V${to.y}`;
  if (way === "right") {
    const [middle, level] = [to.x - GAP, to.y + BOX_HEIGHT / 2];
    return `M${x} ${y}C${to.x} ${y} ${middle} ${level} ${to.x} ${level}`;
  }
  // An arrow to what is drawn elsewhere keeps to the gaps between rows, and to a free column.
  const [end, edge] = to.y <= from.y ? [to.x + 8, to.y + BOX_HEIGHT] : [to.x + 8, to.y];
  const gap = edge + (to.y <= from.y ? 14 : -14);
  const hasNeighbour = boxes.some((box) => box.y === from.y && box.x > from.x);
  const level = hasNeighbour || to.y === from.y ? from.y + BOX_HEIGHT + 14 : y;
  const [top, bottom] = [Math.min(level, gap), Math.max(level, gap)];
  const between = boxes.filter((box) => box.y + BOX_HEIGHT > top && box.y < bottom);
  const isBlocked = between.some((box) => box.x + box.width > end - 4);
  const lane = Math.max(end, ...between.map((box) => box.x + box.width + 10 + 5 * (number % 4)));
  return `M${x} ${y}V${level}H${isBlocked ? lane : end}V${gap}H${end}V${edge}`;
}

export class Diagram {
  drawsBoards = true;

  /**
   * @param {import("./run.js").Run} run
   * @param {import("./wording.js").Wording} wording
   * @param {(step: number) => void} goTo
   */
  constructor(run, wording, goTo) {
    this.run = run;
    this.wording = wording;
    this.goTo = goTo;
  }

  /**
   * Outermost first.
   * @param {import("./run.js").Step} step
   */
  frames({ kind, evaluation, time }) {
    /** @returns {[string, Sighting][]} */
    const variablesOf = (/** @type {import("./run.js").Binding[]} */ bindings) =>
      bindings.flatMap(({ mention, values }) => {
        const sighting = values[indexAt(values, time)];
        return sighting ? [[mention.name, sighting]] : [];
      });
    /** @type {Frame[]} */
    const frames = [];
    let [variables, skipped] = [/** @type {[string, Sighting][]} */ ([]), 0];
    for (let form = /** @type {typeof evaluation | null} */ (evaluation); form; form = form.outer) {
      const call = form.isFunction ? form : form.parent;
      if (frames.length >= MOST_FRAMES && call && call.depth > 1) {
        skipped += form.isFunction ? 1 : 0;
        continue;
      }
      variables = [...variablesOf(form.bindings), ...variables];
      if (!form.isFunction) continue;
      if (skipped > 0)
        frames.push({ title: `⋮ ${skipped.toLocaleString("en")} more`, variables: [] });
      const isTop = form === this.run.top;
      if (!isTop || variables.length > 0) {
        frames.push({ title: isTop ? "top level" : (form.code.name ?? ""), variables });
      }
      [variables, skipped] = [[], 0];
    }
    const globals = variablesOf(this.run.globals);
    if (globals.length > 0) frames.push({ title: "global", variables: globals });
    if (kind !== "enter" && evaluation.result) {
      frames.unshift({ title: "", variables: [["value ⇒", evaluation.result]] });
    }
    return frames.reverse();
  }

  /**
   * @param {import("./run.js").Step} step
   * @param {number} before The time of the step before.
   */
  draw(step, before) {
    const layout = new Boxes(this.run.data, step.time, before, this.drawsBoards);
    const frames = this.frames(step);
    const variables = frames.flatMap((frame) => frame.variables);
    const left = Math.max(5, ...variables.map(([name]) => name.length)) * LETTER_WIDTH + 20;
    const widths = variables.map(([, { value }]) => layout.holding(value, 0, 0).width);
    const titles = frames.map(({ title }) => title.length * LETTER_WIDTH + 16);
    const right = Math.max(left + Math.max(BOX_HEIGHT, ...widths) + 8, ...titles);
    const shapes = [];
    let y = 2;
    for (const { title, variables } of frames) {
      const top = y;
      const contents = [];
      y += title ? 22 : 6;
      for (const [name, sighting] of variables) {
        const box = layout.holding(sighting.value, left, y);
        box.isChanged = title !== "" && sighting.time > before;
        const label = svg("text", { x: left - 8, y: y + 18, "text-anchor": "end" }, name);
        const value = `${name} ${this.run.data.text(sighting.value, step.time, 60)}`;
        const bottom = layout.point(box, sighting.value, right + GAP, y, "right");
        contents.push(label, this.link(value, this.run.originOf(sighting), [box], false));
        y = Math.max(y + BOX_HEIGHT + 6, bottom);
      }
      const outline = svg("rect", {
        class: "frame",
        x: 1,
        y: top,
        width: right,
        height: y - top,
        rx: 6,
      });
      const heading = svg("text", { class: "title", x: 8, y: top + 16 }, title);
      shapes.push(outline, heading, ...contents);
      y += 6;
    }
    const width = Math.max(right, ...layout.boxes.map((box) => box.x + box.width)) + 2 * GAP;
    return svg(
      "svg",
      { class: "diagram", width, height: y + 6, role: "group", "aria-label": "Variables and data" },
      this.arrowhead(),
      ...shapes,
      ...this.objects(layout, step, before),
      ...layout.arrows.map((arrow, number) =>
        svg("path", {
          class: `arrow ${arrow.way} ${arrow.from.isChanged ? "changed" : ""}`,
          d: arrowPath(arrow, layout.boxes, number),
        }),
      ),
    );
  }

  arrowhead() {
    const size = { markerWidth: 9, markerHeight: 8, markerUnits: "userSpaceOnUse" };
    const head = svg("path", { class: "dot", d: "M0 0L9 4L0 8Z" });
    return svg("marker", { id: "head", refX: 8, refY: 4, orient: "auto", ...size }, head);
  }

  /**
   * @param {Boxes} layout
   * @param {import("./run.js").Step} step
   * @param {number} before
   */
  objects(layout, { kind, time }, before) {
    const { data } = this.run;
    return [...Map.groupBy(layout.boxes, (box) => box.owner)].map(([owner, boxes]) => {
      if (owner === undefined) return svg("g", {}, ...boxes.flatMap((box) => this.box(box)));
      const made = data.timeMade(owner);
      const isNew = kind === "leave" && made > before;
      return this.link(data.text(owner, time, 40), this.run.stepAt(made), boxes, isNew);
    });
  }

  /**
   * Some boxes that lead to the step that made what they show.
   * @param {string} text
   * @param {number} origin
   * @param {Box[]} boxes
   * @param {boolean} isNew
   */
  link(text, origin, boxes, isNew) {
    const title = svg("title", {}, `${text}, from step ${origin + 1}`);
    const attributes = { class: isNew ? "new" : "", role: "link", tabindex: 0 };
    const group = svg("g", attributes, title, ...boxes.flatMap((box) => this.box(box)));
    group.addEventListener("click", () => this.goTo(origin));
    group.addEventListener("keydown", ({ key }) => key === "Enter" && this.goTo(origin));
    return group;
  }

  /** @param {Box} box */
  box({ x, y, width, text, look, isChanged, owner }) {
    const [cx, cy] = [x + width / 2, y + BOX_HEIGHT / 2];
    const classes = `box ${look} ${isChanged ? "changed" : ""}`;
    return [
      svg("rect", { class: classes, x, y, width, height: BOX_HEIGHT }),
      look === "pointer" && svg("circle", { class: "dot", cx, cy, r: 3 }),
      look === "nil" &&
        svg("path", { class: "slash", d: `M${x} ${y + BOX_HEIGHT}L${x + width} ${y}` }),
      text !== "" && svg("text", { x: cx, y: y + 18, "text-anchor": "middle" }, text),
      Boolean(isChanged) &&
        owner !== undefined &&
        svg("text", { class: "pen", x: x + width - 11, y: y + 9 }, "✎"),
    ];
  }
}
