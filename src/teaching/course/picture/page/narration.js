// Scores in either of two conventions, and what happens at each step, in words.

import { lineOf } from "./card-rows.js";
import { countOf, figure } from "./elements.js";

/** @typedef {import("./tree.js").Position} Position */

export class Narrator {
  /** As in the code, or else as in textbooks, where every score is the first player's. */
  isNegamax = false;

  /** @param {import("./tree.js").Tree} tree */
  constructor(tree) {
    this.tree = tree;
  }

  /** @param {number} level */
  isMin(level) {
    return !this.isNegamax && level % 2 === 1;
  }

  /**
   * A score of the player to move at `position`, as it is shown.
   * @param {Position} position
   * @param {number} score
   */
  shown(position, score) {
    return figure(this.isMin(position.level) ? -score : score);
  }

  /** @param {Position} position */
  score(position) {
    const bound = position.bound() * (this.isMin(position.level) ? -1 : 1);
    return ["≤ ", "", "≥ "][bound + 1] + this.shown(position, position.score);
  }

  /**
   * Alpha and beta on arrival, and after `step`. MIN lowers beta where the code raises alpha.
   * @param {Position} position
   * @param {number} step
   */
  window(position, step) {
    const now = position.progress(step).alpha;
    const moving = [...new Set([position.alpha, now])].map((own) => this.shown(position, own));
    const fixed = [this.shown(position, position.beta)];
    const [alpha, beta] = this.isMin(position.level) ? [fixed, moving] : [moving, fixed];
    return { alpha, beta };
  }

  /**
   * The comparison that pruned the last moves from `position`.
   * @param {Position} position
   */
  cut(position) {
    const { alpha, beta } = this.window(position, Infinity);
    return `α ${alpha.at(-1)} ≥ β ${beta.at(-1)}`;
  }

  /** @param {Position} position */
  name(position) {
    return position.parent ? `${this.tree.playerAt(position.level - 1)} ${position.move}` : "Start";
  }

  /**
   * @param {Position} position
   * @param {number} step
   */
  describe(position, step) {
    const moves = lineOf(position)
      .reverse()
      .slice(1)
      .map((above) => this.name(above));
    const where = moves.length > 0 ? `After ${moves.join(", ")}: ` : "At the start: ";
    if (step < position.arrives) return `${where}the search has not come here yet.`;
    if (position.isPruned && position.parent) return where + this.pruning(position.parent);
    if (step < position.leaves) return where + this.arrival(position, step);
    return `${where}${this.result(position)} ${this.effect(position)}`;
  }

  /**
   * @param {Position} position
   * @param {number} step
   */
  arrival(position, step) {
    const { alpha, beta } = this.window(position, step);
    const window = this.tree.isPruning ? `, with α = ${alpha.at(-1)} and β = ${beta.at(-1)}` : "";
    const player = this.tree.playerAt(position.level);
    return `${player} has ${countOf(position.moves, "move")} to try${window}.`;
  }

  /** @param {Position} position */
  result(position) {
    const side = this.tree.playerAt(this.isNegamax ? position.level : 0);
    const score = `${this.score(position)} for ${side}`;
    if (position.moves === 0) return `the search stops, and STATIC makes it ${score}.`;
    const [player, { best }] = [this.tree.playerAt(position.level), position.progress(Infinity)];
    if (position.children.length === 0) {
      return `${countOf(position.evaluations, "evaluation")}, not drawn, make it ${score}.`;
    }
    if (!best) return `${player} does no better here than in another line: it is ${score}.`;
    const kind = position.bound() === 0 ? "the best" : "good enough";
    return `move ${best.move} is ${kind} for ${player}, so the score is ${score}.`;
  }

  /**
   * What the score of `position` does to the position above.
   * @param {Position} position
   */
  effect(position) {
    const { parent } = position;
    if (!parent) return "The search is over.";
    const player = this.tree.playerAt(parent.level);
    const score = this.shown(parent, -position.score);
    if (parent.progress(position.leaves).best !== position) {
      const best = this.shown(parent, parent.progress(position.leaves).alpha);
      return `${player} is already sure of ${best}, so nothing changes.`;
    }
    const moved = this.isMin(parent.level) ? "β falls" : "α rises";
    return `${score} is the best so far for ${player}${this.tree.isPruning ? `: ${moved}` : ""}.`;
  }

  /** @param {Position} parent */
  pruning(parent) {
    const [player, opponent] = [0, 1].map((up) => this.tree.playerAt(parent.level + up));
    const [found, other] = [parent.score, parent.beta].map((own) => this.shown(parent, own));
    const count = countOf(parent.prunedMoves(), "move");
    return (
      `pruned, since ${this.cut(parent)}. ${player} can already reach ${found} here, and ` +
      `${opponent} can keep it to ${other} by playing differently higher up. ` +
      `So ${opponent} will not come this way, and the last ${count} cannot matter.`
    );
  }
}
