// The page for a game tree: cards in rows, which open on demand, and a stepper.

import { boardWidth, drawBoard } from "./boards.js";
import { button, countOf, html, svg } from "./elements.js";
import { layOut } from "./layout.js";
import { Narrator } from "./narration.js";

/** @typedef {import("./tree.js").Position} Position */

/** A tree of no more positions than this starts wholly open. */
const SMALL_TREE = 30;
const [CARD_PADDING, CARD_GAP, EDGE_HEIGHT, LABEL_WIDTH] = [20, 10, 40, 76];

export class TreeView {
  /** @type {Set<Position>} */
  open = new Set();
  /** @type {Map<Position, HTMLElement>} */
  cards = new Map();
  rows = html("div", { class: "rows" });
  story = html("p", { class: "story", "aria-live": "polite" });
  counter = html("span", { class: "quiet counter" });
  slider = html("input", { type: "range", min: 0, "aria-label": "Step of the search" });

  /** @param {import("./tree.js").Tree} tree */
  constructor(tree) {
    this.tree = tree;
    this.narrator = new Narrator(tree);
    this.step = this.last = tree.steps.length - 1;
    this.current = tree.root;
    this.cardWidth = Math.min(Math.max(boardWidth(tree.root.text()), 90), 400) + CARD_PADDING;
  }

  /** @param {HTMLElement} page */
  show(page) {
    const name = this.tree.isPruning ? "Minimax with alpha-beta pruning" : "Minimax";
    page.append(
      html("h1", {}, name, " ", html("code", {}, document.title)),
      this.summary(),
      html("div", { class: "desk" }, this.controls(), this.story),
      html("div", { class: "scroller" }, this.rows),
      this.key(),
    );
    addEventListener("resize", () => this.draw());
    this.goTo(this.last);
    const lefts = [...this.cards].flatMap(([own, card]) =>
      own.isOnBestLine ? card.offsetLeft : [],
    );
    const middle = (Math.min(...lefts) + Math.max(...lefts) + this.cardWidth) / 2;
    this.rows.parentElement?.scrollTo({ left: middle - (innerWidth + LABEL_WIDTH) / 2 });
  }

  summary() {
    const { root, isPruning, notes } = this.tree;
    const count = (/** @type {number | null} */ own) =>
      html("b", {}, own?.toLocaleString("en") ?? "over 1,000,000");
    const [pruned, plain] = isPruning
      ? [root.evaluations, notes.other]
      : [notes.other, root.evaluations];
    const line = this.tree.positions.filter((own) => own.isOnBestLine && own.parent);
    const moves = line.map((own) => this.narrator.name(own)).join(", ");
    const leftOut =
      notes.deepest !== null &&
      ` A page holds at most ${countOf(notes.most, "position")}, so those more than ` +
        `${countOf(notes.deepest, "move")} ahead are left out. The scores and counts include them.`;
    return html(
      "p",
      { class: "summary" },
      ...["Best line: ", html("b", {}, moves || "none"), ", which scores "],
      ...[html("b", {}, this.narrator.score(root)), ` for ${this.tree.playerAt(0)}. `],
      ...["Evaluations: ", count(pruned), " with pruning, ", count(plain), " without.", leftOut],
    );
  }

  controls() {
    const keys = /** @type {Record<string, () => void>} */ ({
      ArrowLeft: () => this.goTo(this.step - 1),
      ArrowRight: () => this.goTo(this.step + 1),
    });
    addEventListener("keydown", (event) => {
      if (event.target instanceof HTMLInputElement || event.altKey || !keys[event.key]) return;
      event.preventDefault();
      keys[event.key]();
    });
    this.slider.max = `${this.last}`;
    this.slider.addEventListener("input", () => this.goTo(this.slider.valueAsNumber));
    const negamax = html("input", { type: "checkbox" });
    negamax.addEventListener("change", () => {
      this.narrator.isNegamax = negamax.checked;
      this.draw();
    });
    return html(
      "div",
      { class: "controls" },
      button("Start", () => this.goTo(0)),
      button("← Back", keys.ArrowLeft),
      button("Next →", keys.ArrowRight),
      button("Finish branch", () => this.goTo(this.endOfBranch())),
      button("End", () => this.goTo(this.last)),
      this.slider,
      this.counter,
      html("label", {}, negamax, " Negamax scores, as in the code"),
    );
  }

  key() {
    const pruning = " Dashed cards were pruned. ≤ and ≥ mark scores that pruning left as bounds.";
    return html(
      "p",
      { class: "quiet" },
      "Choose a card to open it. ★ and a thick line mark the best line, and ↑ the move whose ",
      "score goes up. Moves are in the order searched, and the newest piece is marked.",
      this.tree.isPruning && pruning,
    );
  }

  endOfBranch() {
    const line = this.tree.steps[this.step].line();
    return line.find((position) => position.leaves > this.step)?.leaves ?? this.last;
  }

  /** @param {number} step */
  goTo(step) {
    const { positions, steps } = this.tree;
    this.step = Math.min(Math.max(step, 0), this.last);
    this.current = steps[this.step];

    const big = () => (this.step === this.last ? this.highlights() : this.current.line());
    this.open = new Set(positions.length <= SMALL_TREE ? positions : big());
    this.draw();
    if (this.step < this.last) this.reveal();
  }

  /** How many cards fit across the window. */
  room() {
    return (
      ((this.rows.parentElement?.clientWidth ?? 0) - LABEL_WIDTH) / (this.cardWidth + CARD_GAP)
    );
  }

  /** What is open at the end: the best line and, if it fits, a place beside it that prunes. */
  highlights() {
    const best = this.tree.positions.filter((position) => position.isOnBestLine);
    const beside = best.flatMap((position) => position.children);
    const pruners = beside.filter((position) => position.prunedMoves() > 0);
    const deepest = pruners.find((position) => position.level === pruners.at(-1)?.level);
    const fits = this.tree.root.moves + (deepest?.moves ?? 0) <= this.room();
    return deepest && fits ? [...best, deepest] : best;
  }

  /** @param {Position} position */
  choose(position) {
    const wasOpen = this.open.has(position);
    if (wasOpen && this.current === position) this.open.delete(position);
    else this.open.add(position);
    this.current = position;
    this.draw();
    this.cards.get(position)?.focus({ preventScroll: true });
    this.reveal();
  }

  reveal() {
    this.cards.get(this.current)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  draw() {
    const rows = [];
    for (let row = [this.tree.root]; row.length > 0;) {
      rows.push(row);
      row = row.flatMap((position) => (this.open.has(position) ? position.children : []));
    }
    const pitch = this.cardWidth + CARD_GAP;
    const { placeOf, width } = layOut(rows, this.room());
    const leftOf = (/** @type {Position | null} */ position) => placeOf(position) * pitch;
    this.cards.clear();
    this.rows.style.cssText = `--card: ${this.cardWidth}px; --label: ${LABEL_WIDTH}px`;
    this.rows.style.width = `${Math.floor(LABEL_WIDTH + width * pitch)}px`;
    this.rows.replaceChildren(
      ...rows.flatMap((row) => [this.edges(row, leftOf), this.row(row, leftOf)]),
    );
    this.story.textContent = this.narrator.describe(this.current, this.step);
    this.slider.value = `${this.step}`;
    const [step, last] = [this.step, this.last].map((own) => (own + 1).toLocaleString("en"));
    this.counter.textContent = `Step ${step} of ${last}`;
  }

  /**
   * @param {Position[]} row
   * @param {(position: Position | null) => number} leftOf
   */
  edges(row, leftOf) {
    const edge = (/** @type {Position} */ position) => {
      const [from, to] = [position.parent, position].map((own) => leftOf(own) + this.cardWidth / 2);
      const middle = EDGE_HEIGHT / 2;
      const d = `M${from} 0C${from} ${middle} ${to} ${middle} ${to} ${EDGE_HEIGHT}`;
      return svg("path", { d, class: this.look(position) });
    };
    const isTop = row[0].level === 0;
    const attributes = { class: "edges", height: isTop ? 4 : EDGE_HEIGHT, "aria-hidden": "true" };
    return svg("svg", attributes, ...(isTop ? [] : row.map(edge)));
  }

  /**
   * @param {Position[]} row
   * @param {(position: Position | null) => number} leftOf
   */
  row(row, leftOf) {
    const { level } = row[0];
    const role = this.narrator.isMin(level) ? "▽ MIN" : "△ MAX";
    const label = html("b", {}, this.narrator.isNegamax ? `Depth ${level}` : role);
    const cards = row.map((position, index) => {
      const card = this.card(position);
      const start = index === 0 ? 0 : leftOf(row[index - 1]) + this.cardWidth;
      card.style.marginLeft = `${leftOf(position) - start}px`;
      return card;
    });
    const heading = html("div", { class: "level" }, label, `${this.tree.playerAt(level)} to move`);
    return html("div", { class: "row" }, heading, ...cards);
  }

  /** @param {Position} position */
  look(position) {
    if (this.step < position.arrives) return "waiting";
    if (position.isPruned) return "pruned";
    return position.isOnBestLine && this.step === this.last ? "best" : "seen";
  }

  /** @param {Position} position */
  card(position) {
    const { narrator, step } = this;
    const [look, { parent }] = [this.look(position), position];
    const isScored = !position.isPruned && position.leaves <= step;
    const goesUp = parent?.progress(step).best === position;
    const score = isScored && html("b", {}, (goesUp ? "↑ " : "") + narrator.score(position));
    const card = html(
      "button",
      { type: "button", class: `card ${look}`, "aria-current": `${position === this.current}` },
      html(
        "span",
        { class: "top" },
        (look === "best" ? "★ " : "") + narrator.name(position),
        score,
      ),
      drawBoard(position.text(), parent && parent.text()),
      ...this.footnotes(position, look).map((note) => html("span", { class: "note" }, note)),
    );
    if (position.children.length > 0) card.ariaExpanded = `${this.open.has(position)}`;
    card.addEventListener("click", () => this.choose(position));
    this.cards.set(position, card);
    return card;
  }

  /**
   * @param {Position} position
   * @param {string} look
   */
  footnotes(position, look) {
    if (look === "waiting") return [];
    if (position.isPruned && position.parent)
      return ["✂ pruned", this.narrator.cut(position.parent)];
    const { alpha, beta } = this.narrator.window(position, this.step);
    const notes = this.tree.isPruning ? [`α ${alpha.join(" → ")}`, `β ${beta.join(" → ")}`] : [];
    if (position.moves === 0) return notes;
    if (position.children.length === 0) return [...notes, "more, left out"];
    if (this.open.has(position)) return notes;
    const pruned = position.leaves <= this.step ? position.prunedMoves() : 0;
    return [...notes, `⊕ ${pruned ? `${pruned} pruned` : countOf(position.moves, "move")}`];
  }
}
