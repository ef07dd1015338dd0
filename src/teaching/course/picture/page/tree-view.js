// The page for a game tree: cards in rows, which open on demand, and a stepper.

import { cardWidthFor, drawBoard } from "./boards.js";
import { CardRows, lineOf } from "./card-rows.js";
import { button, checkbox, countOf, html } from "./elements.js";
import { Narrator } from "./narration.js";
import { Timeline } from "./timeline.js";

/** @typedef {import("./tree.js").Position} Position */

export class TreeView {
  /** @param {import("./tree.js").Tree} tree */
  constructor(tree) {
    this.tree = tree;
    this.narrator = new Narrator(tree);
    this.timeline = new Timeline(tree.steps.length - 1, () => this.showStep());
    /** @type {CardRows<Position>} */
    this.rows = new CardRows([tree.root], {
      width: cardWidthFor(tree.root.text()),
      edgeHeight: 40,
      look: (position) => this.look(position),
      contents: (position) => this.contents(position),
      label: (position) => this.label(position),
      chosen: (position) => this.tell(position),
    });
  }

  get step() {
    return this.timeline.step;
  }

  /** @param {HTMLElement} page */
  show(page) {
    const name = this.tree.isPruning ? "Minimax with alpha-beta pruning" : "Minimax";
    const finish = button("Finish branch", () => this.timeline.goTo(this.endOfBranch()));
    const negamax = checkbox("Negamax scores, as in the code", (isChecked) => {
      this.narrator.isNegamax = isChecked;
      this.rows.draw();
      this.tell(this.rows.current);
    });
    page.append(
      html("h1", {}, name, " ", html("code", {}, document.title)),
      this.summary(),
      this.timeline.desk([finish], [negamax]),
      this.rows.element,
      this.key(),
    );
    this.timeline.goTo(this.timeline.last);
    this.rows.centre(this.tree.positions.filter((position) => position.isOnBestLine));
  }

  summary() {
    const { root, isPruning, notes } = this.tree;
    const count = (/** @type {number | null} */ number) =>
      html("b", {}, number?.toLocaleString("en") ?? "over 1,000,000");
    const [pruned, plain] = isPruning
      ? [root.evaluations, notes.other]
      : [notes.other, root.evaluations];
    const line = this.tree.positions.filter(({ isOnBestLine, parent }) => isOnBestLine && parent);
    const moves = line.map((position) => this.narrator.name(position)).join(", ");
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
    const line = lineOf(this.tree.steps[this.step]);
    return line.find((position) => position.leaves > this.step)?.leaves ?? this.timeline.last;
  }

  showStep() {
    const { positions, steps } = this.tree;
    const [current, isLast] = [steps[this.step], this.step === this.timeline.last];
    const ofLargeTree = () => (isLast ? this.highlights() : lineOf(current));
    this.rows.show(current, this.rows.isSmall(positions) ? positions : ofLargeTree());
    this.tell(current);
    if (!isLast) this.rows.reveal();
  }

  /** @param {Position} position */
  tell(position) {
    this.timeline.story.textContent = this.narrator.describe(position, this.step);
  }

  /** What is open at the end: the best line and, if it fits, a place beside it that prunes. */
  highlights() {
    const best = this.tree.positions.filter((position) => position.isOnBestLine);
    const beside = best.flatMap((position) => position.children);
    const pruners = beside.filter((position) => position.prunedMoves() > 0);
    const deepest = pruners.find((position) => position.level === pruners.at(-1)?.level);
    const fits = this.tree.root.moves + (deepest?.moves ?? 0) <= this.rows.room();
    return deepest && fits ? [...best, deepest] : best;
  }

  /** @param {Position} position */
  label({ level }) {
    const role = this.narrator.isMin(level) ? "▽ MIN" : "△ MAX";
    const name = html("b", {}, this.narrator.isNegamax ? `Depth ${level}` : role);
    return [name, `${this.tree.playerAt(level)} to move`];
  }

  /** @param {Position} position */
  look(position) {
    if (this.step < position.arrives) return "waiting";
    if (position.isPruned) return "pruned";
    return position.isOnBestLine && this.step === this.timeline.last ? "best" : "seen";
  }

  /** @param {Position} position */
  contents(position) {
    const { narrator, step } = this;
    const [look, { parent }] = [this.look(position), position];
    const isScored = !position.isPruned && position.leaves <= step;
    const goesUp = parent?.progress(step).best === position;
    const score = isScored && html("b", {}, (goesUp ? "↑ " : "") + narrator.score(position));
    const name = (look === "best" ? "★ " : "") + narrator.name(position);
    return [
      html("span", { class: "top" }, name, score),
      drawBoard(position.text(), parent && parent.text()),
      ...this.footnotes(position, look).map((note) => html("span", { class: "note" }, note)),
    ];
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
    if (this.rows.open.has(position)) return notes;
    const pruned = position.leaves <= this.step ? position.prunedMoves() : 0;
    return [...notes, `⊕ ${pruned ? `${pruned} pruned` : countOf(position.moves, "move")}`];
  }
}
