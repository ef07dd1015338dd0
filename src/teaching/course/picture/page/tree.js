// The game tree that was searched, and the order of the search as a list of steps.
// Every score here is as in the code: from the side of the player to move.

/**
 * A row of the notes: level, move, change of text, alpha, beta, score, evaluations, moves.
 * @typedef {[number, unknown, [number, number, string], number | null, number | null,
 *   number | null, number, number]} Row
 * @typedef {{ kind: "tree", players: string[], nodes: Row[], infinity: number,
 *   deepest: number | null, most: number, other: number | null }} TreeNotes
 */

export class Position {
  /** @type {Position[]} */
  children = [];
  /** The steps at which the search arrives, and at which it knows the score. */
  arrives = 0;
  leaves = 0;
  isOnBestLine = false;

  /**
   * @param {Row} row
   * @param {Position | null} parent
   * @param {number} infinity
   */
  constructor([level, move, change, alpha, beta, score, evaluations, moves], parent, infinity) {
    const bound = (/** @type {number} */ own) =>
      Math.abs(own) === infinity ? own * Infinity : own;
    this.parent = parent;
    this.level = level;
    this.change = change;
    this.alpha = bound(alpha ?? -infinity);
    this.beta = bound(beta ?? infinity);
    this.isPruned = score === null;
    this.score = score ?? 0;
    this.evaluations = evaluations;
    this.moves = moves;
    this.index = parent ? parent.children.push(this) - 1 : 0;
    this.move = Array.isArray(move) ? `(${move.join(" ")})` : `${move ?? `#${this.index + 1}`}`;
  }

  /** @returns {string} */
  text() {
    const [start, end, inserted] = this.change;
    const letters = [...(this.parent?.text() ?? "")];
    return letters.slice(0, start).join("") + inserted + letters.slice(end).join("");
  }

  /**
   * Alpha once `step` has been taken, and the move that last raised it.
   * @param {number} step
   */
  progress(step) {
    let [alpha, best] = [this.alpha, /** @type {Position | null} */ (null)];
    for (const child of this.children) {
      if (child.isPruned || child.leaves > step || -child.score <= alpha) continue;
      [alpha, best] = [-child.score, child];
    }
    return { alpha, best };
  }

  /** 1 if the true score may be higher than the one found, −1 if lower, and 0 if it is exact. */
  bound() {
    if (this.moves === 0) return 0;
    return this.score >= this.beta ? 1 : this.score <= this.alpha ? -1 : 0;
  }

  prunedMoves() {
    return this.children.filter((child) => child.isPruned).length;
  }
}

export class Tree {
  /** @param {TreeNotes} notes */
  constructor(notes) {
    this.notes = notes;
    this.isPruning = notes.nodes[0][3] !== null;
    /** @type {Position[]} */
    this.positions = [];
    /** The position that each step is about. */
    this.steps = /** @type {Position[]} */ ([]);
    const line = /** @type {Position[]} */ ([]);
    for (const row of notes.nodes) {
      line
        .splice(row[0])
        .reverse()
        .forEach((done) => this.leave(done));
      const position = new Position(row, line.at(-1) ?? null, notes.infinity);
      this.arrive(position);
      line.push(position);
    }
    line.reverse().forEach((done) => this.leave(done));
    this.root = this.positions[0];
    /** @type {Position | null} */
    let best = this.root;
    for (; best; best = best.progress(Infinity).best) best.isOnBestLine = true;
  }

  /** @param {Position} position */
  arrive(position) {
    const previous = position.parent?.children[position.index - 1];
    // One step prunes all the remaining moves.
    if (!previous?.isPruned) this.steps.push(position);
    position.arrives = position.leaves = this.steps.length - 1;
    this.positions.push(position);
  }

  /** @param {Position} position */
  leave(position) {
    if (position.children.length > 0) position.leaves = this.steps.push(position) - 1;
  }

  /** @param {number} level */
  playerAt(level) {
    return this.notes.players[level % 2];
  }
}
