// Lays out data as boxes and arrows. A list runs to the right, and what its cars hold hangs below.
// An object is drawn once, so anything else that holds it has an arrow to the same boxes.

import { isObject } from "./data.js";

/**
 * `owner` is the object that the box is a part of, if any.
 * @typedef {{ x: number, y: number, width: number, text: string, owner?: number,
 *   look: "atom" | "pointer" | "nil" | "label", isChanged?: boolean }} Box
 * @typedef {{ from: Box, to: Box, way: "right" | "down" | "shared" }} Arrow
 * @typedef {{ value: number, owner: number, part: number } | string} Cell A part, or a label.
 */

export const [BOX_HEIGHT, LETTER_WIDTH, GAP] = [26, 8.5, 26];
const [MOST_BOXES, MOST_CONSES_IN_A_ROW, MOST_ROWS, MOST_COLUMNS] = [900, 24, 20, 20];
const MOST_LETTERS = 24;

export class Boxes {
  /** @type {Box[]} */
  boxes = [];
  /** @type {Arrow[]} */
  arrows = [];
  /** The first box of each object that has been drawn. */
  places = /** @type {Map<number, Box>} */ (new Map());

  /**
   * @param {import("./data.js").Data} data
   * @param {number} time
   * @param {number} before The time of the step before, since which changes are marked.
   * @param {boolean} drawsBoards Whether a list of rows is drawn as a table.
   */
  constructor(data, time, before, drawsBoards) {
    this.data = data;
    this.time = time;
    this.before = before;
    this.drawsBoards = drawsBoards;
  }

  /**
   * A box that holds a value, and is wide enough for it.
   * @param {number} value
   * @param {number} x
   * @param {number} y
   * @returns {Box}
   */
  holding(value, x, y) {
    if (isObject(value)) return { x, y, width: BOX_HEIGHT, text: "", look: "pointer" };
    return { ...this.label(this.data.atoms[value >> 1], x, y), look: "atom" };
  }

  /**
   * @param {string} whole
   * @param {number} x
   * @param {number} y
   * @returns {Box}
   */
  label(whole, x, y) {
    const text = whole.length > MOST_LETTERS ? `${whole.slice(0, MOST_LETTERS - 1)}…` : whole;
    return {
      x,
      y,
      width: Math.max(BOX_HEIGHT, text.length * LETTER_WIDTH + 10),
      text,
      look: "label",
    };
  }

  /**
   * @param {Cell} cell
   * @param {number} x
   * @param {number} y
   */
  add(cell, x, y) {
    const box = typeof cell === "string" ? this.label(cell, x, y) : this.holding(cell.value, x, y);
    if (typeof cell !== "string") {
      box.owner = cell.owner;
      box.isChanged = this.data.state(cell.owner, this.before)?.parts[cell.part] !== cell.value;
      if (!this.places.has(cell.owner)) this.places.set(cell.owner, box);
    }
    this.boxes.push(box);
    return box;
  }

  /**
   * Draws an arrow from a box to what it holds, which is put at (x, y) if it is not yet drawn.
   * Gives the y below that.
   * @param {Box} from
   * @param {number} value
   * @param {number} x
   * @param {number} y
   * @param {Arrow["way"]} way
   * @returns {number}
   */
  point(from, value, x, y, way) {
    const state = this.data.state(value, this.time);
    if (!state) return y;
    const shared = this.places.get(value);
    if (!shared && this.boxes.length > MOST_BOXES) {
      Object.assign(from, { look: "atom", text: "…" });
      return y;
    }
    const first = this.boxes.length;
    const bottom = shared ? y : this.object(value, state, x, y);
    this.arrows.push({ from, to: shared ?? this.boxes[first], way: shared ? "shared" : way });
    return bottom;
  }

  /**
   * @param {number} owner
   * @param {import("./data.js").State} state
   * @param {number} x
   * @param {number} y
   */
  object(owner, state, x, y) {
    const cells = state.parts.map((value, part) => ({ value, owner, part }));
    const inRowsOf = (/** @type {number} */ length) =>
      Array.from({ length: Math.ceil(cells.length / length) }, (_, row) =>
        cells.slice(row * length, (row + 1) * length),
      );
    if (state.kind === "cons") {
      const board = this.drawsBoards && this.board(owner);
      return board ? this.table(owner, board, x, y) : this.list(owner, x, y);
    }
    if (state.kind === "array") {
      const rows = cells.length > 0 ? inRowsOf(state.dimensions.at(-1) ?? 1) : [["#()"]];
      return this.table(owner, rows, x, y);
    }
    const rows =
      state.kind === "table" ? inRowsOf(2) : cells.map((cell) => [state.slots[cell.part], cell]);
    return this.table(owner, [[state.kind === "table" ? "HASH-TABLE" : state.name], ...rows], x, y);
  }

  /**
   * @param {number} list
   * @param {number} x
   * @param {number} y
   */
  list(list, x, y) {
    const cars = /** @type {[Box, number][]} */ ([]);
    let bottom = y + BOX_HEIGHT + GAP;
    for (let owner = list; ;) {
      const [first, rest] = this.data.state(owner, this.time)?.parts ?? [];
      const car = this.add({ value: first, owner, part: 0 }, x, y);
      const cdr = this.add({ value: rest, owner, part: 1 }, x + car.width, y);
      if (this.data.isNil(rest)) Object.assign(cdr, { look: "nil", text: "", width: BOX_HEIGHT });
      cars.push([car, first]);
      x = cdr.x + cdr.width + GAP;
      if (this.data.state(rest, this.time)?.kind !== "cons" || this.places.has(rest)) {
        bottom = Math.max(bottom, this.point(cdr, rest, x, y, "right"));
        break;
      }
      if (cars.length === MOST_CONSES_IN_A_ROW) {
        Object.assign(cdr, { look: "atom", text: "…" });
        break;
      }
      this.arrows.push({ from: cdr, to: { ...cdr, x }, way: "right" });
      owner = rest;
    }
    // The last car is highest, so the arrows from the earlier ones pass to its left.
    for (const [car, value] of cars.reverse())
      bottom = this.point(car, value, car.x, bottom, "down");
    return bottom;
  }

  /**
   * The cells of a list of three or more equally long lists of atoms, which share no cons.
   * @param {number} list
   */
  board(list) {
    const seen = /** @type {Set<number>} */ (new Set());
    const cellsOf = (/** @type {number} */ owner) => {
      const cells = [];
      for (
        let state;
        (state = this.data.state(owner, this.time)) && state.kind === "cons";
        owner = state.parts[1]
      ) {
        if (seen.has(owner) || this.places.has(owner) || cells.length === MOST_COLUMNS) return [];
        seen.add(owner);
        cells.push({ value: state.parts[0], owner, part: 0 });
      }
      return this.data.isNil(owner) ? cells : [];
    };
    const rows = cellsOf(list).map(({ value }) => cellsOf(value));
    const fits = (/** @type {{ value: number }[]} */ row) =>
      row.length >= 3 && row.length === rows[0].length && !row.some(({ value }) => isObject(value));
    return rows.length >= 3 && rows.every(fits) ? rows : null;
  }

  /**
   * @param {number} owner
   * @param {Cell[][]} whole
   * @param {number} x
   * @param {number} y
   */
  table(owner, whole, x, y) {
    const cut = /** @type {<T>(items: T[], most: number, more: T) => T[]} */ (items, most, more) =>
      items.length > most ? [...items.slice(0, most), more] : items;
    const rows = cut(whole, MOST_ROWS, ["…"]).map((row) => cut(row, MOST_COLUMNS, "…"));
    const boxes = rows.map((row, index) =>
      row.map((cell) => this.add(cell, x, y + index * BOX_HEIGHT)),
    );
    this.places.set(owner, boxes[0][0]);
    const columns = Math.max(...boxes.map((row) => row.length));
    const full = boxes.filter((row) => row.length === columns);
    let right = x;
    for (let column = 0; column < columns; column++) {
      const width = Math.max(...full.map((row) => row[column].width));
      for (const row of full) Object.assign(row[column], { x: right, width });
      right += width;
    }
    // A heading spans the columns.
    for (const [only] of boxes.filter((row) => row.length < columns)) {
      only.width = Math.max(only.width, right - x);
    }
    right = Math.max(right, x + boxes[0][0].width);
    const bottom = y + rows.length * BOX_HEIGHT + GAP;
    const isVector = rows.length === 1;
    const parts = rows.flatMap((row, index) =>
      row.map((cell, column) => ({ cell, box: boxes[index][column] })),
    );
    let next = isVector ? bottom : y;
    for (const { cell, box } of isVector ? parts.reverse() : parts) {
      if (typeof cell === "string") continue;
      next = isVector
        ? this.point(box, cell.value, box.x, next, "down")
        : this.point(
            box,
            cell.value,
            right + 2 * GAP,
            isObject(cell.value) ? Math.max(next, box.y) : next,
            "right",
          );
    }
    return Math.max(bottom, next);
  }
}
