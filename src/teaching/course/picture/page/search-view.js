// The page for a search that a student has written: its tree, in the order of its visits.

import { cardWidthFor, drawBoard } from "./boards.js";
import { CardRows, lineOf } from "./card-rows.js";
import { button, countOf, html } from "./elements.js";
import { Timeline } from "./timeline.js";

/**
 * @typedef {{ arguments: [string, string][], result: string | null }} RecursiveCall
 * @typedef {{ state: number, parent: number | null, label: string | null, visit: number | null,
 *   successors: number | null, moves: string | null, call: RecursiveCall | null }} NodeNotes
 * @typedef {{ kind: "search", successors: string, convention: string, givesStates: boolean,
 *   states: Record<number, string>, nodes: NodeNotes[], isCutShort: boolean,
 *   failure: string | null }} SearchNotes
 */

/** How many states the list of visits shows on each side of the current one. */
const NEIGHBOURING_VISITS = 12;
const MOST_DEPTHS_COUNTED = 40;

class SearchNode {
  /** @type {SearchNode[]} */
  children = [];
  /** The steps at which it is visited, and at which its result is known. */
  arrives = Infinity;
  leaves = Infinity;
  /** The first node that expanded the same state, if this one expands it again. */
  repeats = /** @type {SearchNode | null} */ (null);

  /**
   * @param {NodeNotes} notes
   * @param {SearchNode | null} parent
   * @param {string} text
   */
  constructor(notes, parent, text) {
    this.notes = notes;
    this.parent = parent;
    this.text = text;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.isExpanded = notes.successors !== null;
    parent?.children.push(this);
  }
}

export class SearchView {
  /** @type {SearchNode[]} */
  nodes = [];
  /** The node that each step is about. */
  steps = /** @type {SearchNode[]} */ ([]);
  order = html("ol", { class: "order" });

  /** @param {SearchNotes} notes */
  constructor(notes) {
    this.notes = notes;
    const calls = notes.nodes.flatMap((node) => node.call ?? []);
    // One call that holds the whole search is no recursion.
    if (calls.length === 1) for (const node of notes.nodes) node.call = null;
    const byName = Map.groupBy(
      calls.flatMap((call) => call.arguments),
      ([name]) => name,
    );
    const varies = (/** @type {[string, string][]} */ given) =>
      given.some(([, value]) => value !== given[0][1]);
    /** The parameters that are worth showing, since they differ between calls. */
    this.varying = new Set([...byName].filter(([, given]) => varies(given)).map(([name]) => name));
    for (const node of notes.nodes) {
      const parent = node.parent === null ? null : this.nodes[node.parent];
      this.nodes.push(new SearchNode(node, parent, notes.states[node.state]));
    }
    this.visits = this.nodes.filter((node) => node.notes.visit !== null);
    this.visits.sort((a, b) => (a.notes.visit ?? 0) - (b.notes.visit ?? 0));
    this.findSteps();
    this.timeline = new Timeline(this.steps.length - 1, () => this.showStep());
    const sample = this.nodes.slice(0, 200);
    const captions = sample.flatMap((node) =>
      this.argumentsOf(node).map((text) => text.slice(0, 16)),
    );
    const widths = [...sample.map((node) => node.text), ...captions].map(cardWidthFor);
    /** @type {CardRows<SearchNode>} */
    this.rows = new CardRows(
      this.nodes.filter((node) => !node.parent),
      {
        width: Math.min(Math.max(...widths), 300),
        edgeHeight: 30,
        look: (node) => this.look(node),
        contents: (node) => [...this.heading(node), ...this.footnotes(node)],
        label: (node) => [html("b", {}, `Depth ${node.depth}`)],
        chosen: (node) => (this.timeline.story.textContent = this.describe(node)),
      },
    );
  }

  /** A visit is a step, and so is the return of a recursive call that has made others. */
  findSteps() {
    const expanded = /** @type {Map<number, SearchNode>} */ (new Map());
    const running = /** @type {SearchNode[]} */ ([]);
    const returnTo = (/** @type {SearchNode | null} */ caller) => {
      for (let node; (node = running.at(-1)) && node !== caller; running.pop()) {
        const hasMadeCalls = node.arrives < this.steps.length - 1;
        node.leaves = hasMadeCalls ? this.steps.push(node) - 1 : node.arrives;
      }
    };
    for (const node of this.visits) {
      if (!node.parent || running.includes(node.parent, -1000)) returnTo(node.parent);
      node.arrives = this.steps.push(node) - 1;
      if (node.notes.call?.result) running.push(node);
      if (!node.isExpanded || node.text === "") continue;
      node.repeats = expanded.get(node.notes.state) ?? null;
      if (!node.repeats) expanded.set(node.notes.state, node);
    }
    returnTo(null);
  }

  /** @param {HTMLElement} page */
  show(page) {
    page.append(
      html("h1", {}, "Search ", html("code", {}, document.title)),
      this.summary(),
      this.timeline.desk(),
      this.rows.element,
      html(
        "p",
        { class: "quiet" },
        "Choose a card to open it. # gives the order of the visits, and ⇒ a call’s result. ",
        "Dashed cards were generated and never visited. ↻ marks a state that is expanded again.",
      ),
      html("h2", {}, "In the order visited"),
      this.order,
      html("h2", {}, "By depth"),
      this.counts(),
    );
    this.timeline.goTo(this.timeline.last);
    this.rows.centre([this.rows.current]);
  }

  summary() {
    const { successors, convention, givesStates, isCutShort, failure } = this.notes;
    const count = (/** @type {(node: SearchNode) => unknown} */ test) =>
      html("b", {}, this.nodes.filter(test).length.toLocaleString("en"));
    const expanded = [count((node) => node.isExpanded), " expanded, "];
    const repeated = [count((node) => node.repeats), " of them again. "];
    const unused = [count((node) => !node.isExpanded), " generated and never expanded. "];
    const moves = `${successors} gives no states, so the states are those of the recursive calls. `;
    return html(
      "p",
      { class: "summary" },
      ...["States: ", ...expanded, ...repeated, ...(givesStates ? unused : [moves])],
      `For ${successors}, the state is ${convention}. `,
      isCutShort && "The search went on, but a page holds only this much of it. ",
      failure && html("b", {}, `It did not finish: ${failure}`),
    );
  }

  counts() {
    /** @type {[string, (node: SearchNode) => unknown][]} */
    const columns = [
      [this.notes.givesStates ? "Generated" : "States", () => true],
      ["Visited", (node) => node.notes.visit],
      ["Expanded", (node) => node.isExpanded],
      ["Expanded again", (node) => node.repeats],
      ["Never expanded", (node) => !node.isExpanded],
    ];
    const levels = Map.groupBy(this.nodes, (node) => Math.min(node.depth, MOST_DEPTHS_COUNTED));
    const row = (/** @type {string} */ name, /** @type {SearchNode[]} */ nodes) => {
      const counts = columns.map(([, test]) => nodes.filter(test).length.toLocaleString("en"));
      const cells = counts.map((count) => html("td", {}, count));
      return html("tr", {}, html("th", { scope: "row" }, name), ...cells);
    };
    const headings = ["Depth", ...columns.map(([name]) => name)];
    return html(
      "table",
      { class: "counts" },
      html("tr", {}, ...headings.map((name) => html("th", { scope: "col" }, name))),
      ...[...levels].map(([depth, nodes]) =>
        row(depth < MOST_DEPTHS_COUNTED ? `${depth}` : `${depth} and more`, nodes),
      ),
      row("All", this.nodes),
    );
  }

  showStep() {
    const { step, last, story } = this.timeline;
    const current = this.steps[step];
    this.rows.show(current, this.rows.isSmall(this.nodes) ? this.nodes : lineOf(current));
    story.textContent = this.describe(current);
    const start = Math.max(0, (current.notes.visit ?? 1) - 1 - NEIGHBOURING_VISITS);
    const near = this.visits.slice(start, start + 2 * NEIGHBOURING_VISITS + 1);
    this.order.style.cssText = `--card: ${this.rows.painter.width}px`;
    this.order.replaceChildren(...near.map((node) => html("li", {}, this.visitCard(node))));
    if (step < last) this.rows.reveal();
  }

  /** @param {SearchNode} node */
  visitCard(node) {
    const card = button("", () => this.timeline.goTo(node.arrives));
    card.className = `card ${this.look(node)}`;
    card.append(...this.heading(node));
    return card;
  }

  /** @param {SearchNode} node */
  look(node) {
    const appears = node.notes.visit === null ? (node.parent?.arrives ?? 0) : node.arrives;
    if (this.timeline.step < appears) return "waiting";
    if (node.notes.visit === null) return "pruned";
    return node.repeats ? "repeated" : "seen";
  }

  /** @param {SearchNode} node */
  heading(node) {
    const { visit, call, label } = node.notes;
    const result = node.leaves <= this.timeline.step && html("b", {}, `⇒ ${call?.result}`);
    const name = [visit && `#${visit}`, label].filter(Boolean).join(" ");
    const before = node.text.includes("\n") ? (node.parent?.text ?? null) : null;
    return [html("span", { class: "top" }, name, result), drawBoard(node.text, before)];
  }

  /** @param {SearchNode} node */
  argumentsOf({ notes }) {
    const shown = (notes.call?.arguments ?? []).filter(([name]) => this.varying.has(name));
    return shown.map((argument) => argument.join(" "));
  }

  /** @param {SearchNode} node */
  footnotes(node) {
    if (this.look(node) === "waiting") return [];
    const { visit, moves, successors } = node.notes;
    const isClosed = node.children.length > 0 && !this.rows.open.has(node);
    const notes = [
      ...this.argumentsOf(node),
      visit === null && "✂ never visited",
      node.repeats && `↻ as #${node.repeats.notes.visit}`,
      moves && `${node.children.length} of ${countOf(successors ?? 0, "move")} tried`,
      isClosed && `⊕ ${node.children.length} below`,
    ];
    return notes.map((note) => note && html("span", { class: "note" }, note));
  }

  /** @param {SearchNode} node */
  describe(node) {
    const { visit, call, successors, moves } = node.notes;
    const from = node.parent ? ` It comes from #${node.parent.notes.visit}.` : "";
    if (visit === null) return `This state was generated, and never visited.${from}`;
    const isOver = node.leaves <= this.timeline.step;
    if (isOver && node.leaves > node.arrives) {
      const results = node.children.flatMap((child) => child.notes.call?.result ?? []);
      const unvisited = node.children.filter((child) => child.notes.visit === null).length;
      const skipped = unvisited > 0 ? `, and left ${countOf(unvisited, "state")} unvisited` : "";
      return `#${visit} returns ${call?.result}. Its calls gave ${results.join(", ")}${skipped}.`;
    }
    const values = this.argumentsOf(node).join(", ");
    const given = moves ?? countOf(successors ?? 0, "state");
    return (
      `#${visit} is visited, at depth ${node.depth}${values && `, with ${values}`}.${from} ` +
      (node.isExpanded ? `${this.notes.successors} gives ${given}.` : "It is not expanded.") +
      (node.repeats ? ` The same state was expanded as #${node.repeats.notes.visit}.` : "") +
      (isOver ? ` It returns ${call?.result}.` : "")
    );
  }
}
