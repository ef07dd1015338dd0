// Drawing a position or a state from its printed text, as a picture where the game is known.

import { html, svg } from "./elements.js";

const CELL = 14;

/**
 * The rows of a Connect-4 board, from the top, or null for any other text.
 * @param {string} text
 */
function connectFourRows(text) {
  const rows = text.split("\n").filter((line) => /^\s*(\| ?[XO ._-] ?){7}\|\s*$/.test(line));
  const cells = rows.map((row) =>
    row
      .split("|")
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
  return cells.length === 6 ? cells : null;
}

/**
 * X is solid and O is a ring, so they differ without colour.
 * @param {string[][]} rows
 * @param {string[][] | null} before
 */
function connectFourPicture(rows, before) {
  const picture = svg("svg", { class: "board", viewBox: `0 0 ${7 * CELL} ${6 * CELL}` });
  rows.forEach((cells, row) =>
    cells.forEach((cell, column) => {
      const [x, y] = [column * CELL, row * CELL];
      const [kind, r] = cell === "X" ? ["x", 5.6] : cell === "O" ? ["o", 4.3] : ["hole", 1.2];
      if (before && before[row][column] !== cell) {
        picture.append(svg("rect", { class: "last", x, y, width: CELL, height: CELL, rx: 2 }));
      }
      picture.append(svg("circle", { class: kind, cx: x + CELL / 2, cy: y + CELL / 2, r }));
    }),
  );
  return picture;
}

/** @param {string} text */
const withoutBlankEnds = (text) => text.replace(/^\s*\n/, "").trimEnd();

/**
 * @param {string} text
 * @param {string | null} before The position one move earlier.
 */
export function drawBoard(text, before) {
  const rows = connectFourRows(text);
  if (rows) return connectFourPicture(rows, before === null ? null : connectFourRows(before));
  const [now, then] = [text, before ?? ""].map((board) => [...withoutBlankEnds(board)]);
  const isNew = (/** @type {number} */ at) => now.length === then.length && now[at] !== then[at];
  return html(
    "pre",
    {},
    ...now.map((letter, at) => (isNew(at) ? html("mark", {}, letter) : letter)),
  );
}

/**
 * The width in pixels of a card for boards like this one.
 * @param {string} text
 */
export function cardWidthFor(text) {
  const lines = withoutBlankEnds(text).split("\n");
  const letters = Math.max(...lines.map((line) => line.trimEnd().length));
  return Math.min(Math.max(connectFourRows(text) ? 7 * CELL : 9.1 * letters, 90), 400) + 20;
}

/**
 * The discs of each peg, top first, or null if the text is no state of the Towers of Hanoi.
 * @param {string} text
 */
function hanoiPegs(text) {
  const peg = "(NIL|\\(\\d(?: \\d)*\\))";
  const match = text.match(new RegExp(`^\\(${peg} ${peg} ${peg}\\)$`));
  const pegs = match?.slice(1).map((discs) => (discs.match(/\d/g) ?? []).map(Number)) ?? [];
  const discs = pegs.flat().sort();
  const isStacked = pegs.every((pile) => pile.every((disc, at) => at === 0 || pile[at - 1] < disc));
  // The 8-puzzle's rows can look the same, but they hold a blank.
  return match && isStacked && discs.every((disc, at) => disc === at + 1) ? pegs : null;
}

/** @param {number[][]} pegs */
function hanoiPicture(pegs) {
  const [count, pitch, thickness] = [pegs.flat().length, 42, 8];
  const floor = (count + 1) * thickness;
  const picture = svg("svg", { class: "towers", viewBox: `0 0 ${3 * pitch} ${floor + 2}` });
  picture.append(svg("path", { class: "peg", d: `M0 ${floor + 1}h${3 * pitch}` }));
  pegs.forEach((discs, peg) => {
    const middle = (peg + 0.5) * pitch;
    picture.append(svg("path", { class: "peg", d: `M${middle} 2V${floor}` }));
    discs.forEach((disc, at) => {
      const [width, y] = [8 + (30 * disc) / count, floor - (discs.length - at) * thickness];
      const x = middle - width / 2;
      picture.append(svg("rect", { class: "disc", x, y, width, height: thickness - 1, rx: 3 }));
    });
  });
  return picture;
}

/** @param {string} text */
export function drawState(text) {
  const pegs = hanoiPegs(text);
  return html("div", { class: "state" }, pegs && hanoiPicture(pegs), html("code", {}, text));
}
