// A tree as rows of cards, which open on demand. Every tree in a picture is drawn by this.

import { countOf, html, svg } from "./elements.js";
import { layOut } from "./layout.js";

/** A tree of no more cards than this may start wholly open. */
const SMALL_TREE = 40;
/** How much of a larger one is shown around the current card. */
const [MOST_SIBLINGS, MOST_LEVELS_ABOVE] = [30, 12];
const [CARD_GAP, LABEL_WIDTH] = [10, 76];

/**
 * @template T
 * @typedef {object} Painter
 * @property {number} width Of a card, in pixels.
 * @property {number} edgeHeight
 * @property {(node: T) => string} look The class of its card, and of the edge that leads to it.
 * @property {(node: T) => import("./elements.js").Content[]} contents
 * @property {(node: T) => import("./elements.js").Content[]} label For the row that it starts.
 * @property {(node: T) => void} [chosen]
 */

/**
 * A node and those above it.
 * @template {{ parent: T | null }} T
 * @param {T} node
 */
export function lineOf(node) {
  const line = [node];
  for (let above = node.parent; above; above = above.parent) line.push(above);
  return line;
}

/**
 * A card that stands for some that are not shown, and leads to the nearest of them.
 * @template T
 */
class More {
  /**
   * @param {T | null} parent
   * @param {string} text
   * @param {T} nearest
   */
  constructor(parent, text, nearest) {
    this.parent = parent;
    this.text = text;
    this.nearest = nearest;
  }
}

/** @template {{ parent: T | null, children: T[] }} T */
export class CardRows {
  /** @type {Set<T>} */
  open = new Set();
  /** @type {Map<T, HTMLElement>} */
  cards = new Map();
  rows = html("div", { class: "rows" });
  element = html("div", { class: "scroller" }, this.rows);

  /**
   * @param {T[]} roots
   * @param {Painter<T>} painter
   */
  constructor(roots, painter) {
    this.roots = roots;
    this.painter = painter;
    this.current = roots[0];
    addEventListener("resize", () => this.draw());
  }

  /**
   * @param {T} current
   * @param {T[]} open
   */
  show(current, open) {
    [this.current, this.open] = [current, new Set(open)];
    this.draw();
  }

  /** How many cards fit across the window. */
  room() {
    return (this.element.clientWidth - LABEL_WIDTH) / (this.painter.width + CARD_GAP);
  }

  /**
   * Whether a tree of these nodes is best seen wholly open.
   * @param {T[]} nodes
   */
  isSmall(nodes) {
    if (nodes.length > SMALL_TREE) return false;
    const levels = Map.groupBy(nodes, (node) => lineOf(node).length);
    return [...levels.values()].every((level) => level.length <= Math.max(9, 1.5 * this.room()));
  }

  reveal() {
    this.cards.get(this.current)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /**
   * Scrolls sideways, so that these nodes are in the middle.
   * @param {T[]} nodes
   */
  centre(nodes) {
    const lefts = nodes.flatMap((node) => this.cards.get(node)?.offsetLeft ?? []);
    const middle = (Math.min(...lefts) + Math.max(...lefts) + this.painter.width) / 2;
    this.element.scrollTo({ left: middle - (this.element.clientWidth + LABEL_WIDTH) / 2 });
  }

  /** @param {T} node */
  choose(node) {
    if (this.open.has(node) && this.current === node) this.open.delete(node);
    else this.open.add(node);
    this.current = node;
    this.painter.chosen?.(node);
    this.draw();
    this.cards.get(node)?.focus({ preventScroll: true });
    this.reveal();
  }

  /** The cards of each row that is shown. */
  visibleRows() {
    const line = lineOf(this.current);
    const onLine = new Set(line);
    const around = (/** @type {T[]} */ siblings) => {
      const focus = siblings.findIndex((sibling) => onLine.has(sibling));
      const start = Math.max(
        0,
        Math.min(focus - MOST_SIBLINGS / 2, siblings.length - MOST_SIBLINGS),
      );
      const end = Math.min(start + MOST_SIBLINGS, siblings.length);
      const more = (/** @type {number} */ count, /** @type {number} */ nearest) =>
        count > 0 ? [new More(siblings[0].parent, `${count} more`, siblings[nearest])] : [];
      return [
        ...more(start, start - 1),
        ...siblings.slice(start, end),
        ...more(siblings.length - end, end),
      ];
    };
    const rows = [];
    let row = around(this.roots);
    const above = line.at(MOST_LEVELS_ABOVE + 1);
    if (above && line.length > 2 * MOST_LEVELS_ABOVE) {
      const levels = countOf(line.length - MOST_LEVELS_ABOVE - 1, "level");
      row = [new More(above, `${levels} above`, above), line[MOST_LEVELS_ABOVE]];
    }
    while (row.length > 0 && rows.length < 3 * MOST_LEVELS_ABOVE + 6) {
      rows.push(row);
      row = row.flatMap((card) =>
        card instanceof More || !this.open.has(card) ? [] : around(card.children),
      );
    }
    return rows;
  }

  draw() {
    const rows = this.visibleRows();
    const pitch = this.painter.width + CARD_GAP;
    const { placeOf, width } = layOut(rows, this.room());
    const leftOf = (/** @type {object | null} */ card) => placeOf(card) * pitch;
    this.cards.clear();
    this.rows.style.cssText = `--card: ${this.painter.width}px; --label: ${LABEL_WIDTH}px;
      --edge: ${this.painter.edgeHeight}px`;
    this.rows.style.width = `${Math.floor(LABEL_WIDTH + width * pitch)}px`;
    this.rows.replaceChildren(
      ...rows.flatMap((row, index) => [
        this.edges(index > 0 ? row : [], leftOf),
        this.row(row, leftOf),
      ]),
    );
  }

  /**
   * @param {(T | More<T>)[]} row
   * @param {(card: object | null) => number} leftOf
   */
  edges(row, leftOf) {
    const height = row.length > 0 ? this.painter.edgeHeight : 4;
    const edge = (/** @type {T | More<T>} */ card) => {
      const [from, to] = [card.parent, card].map((end) => leftOf(end) + this.painter.width / 2);
      const d = `M${from} 0C${from} ${height / 2} ${to} ${height / 2} ${to} ${height}`;
      return svg("path", { d, class: card instanceof More ? "waiting" : this.painter.look(card) });
    };
    return svg("svg", { class: "edges", height, "aria-hidden": "true" }, ...row.map(edge));
  }

  /**
   * @param {(T | More<T>)[]} row
   * @param {(card: object | null) => number} leftOf
   */
  row(row, leftOf) {
    const cards = row.map((card, index) => {
      const element = card instanceof More ? this.more(card) : this.card(card);
      const start = index === 0 ? 0 : leftOf(row[index - 1]) + this.painter.width;
      element.style.marginLeft = `${leftOf(card) - start}px`;
      return element;
    });
    const first = /** @type {T} */ (row.find((card) => !(card instanceof More)));
    const heading = html("div", { class: "level" }, ...this.painter.label(first));
    return html("div", { class: "row" }, heading, ...cards);
  }

  /** @param {T} node */
  card(node) {
    const attributes = {
      type: "button",
      class: `card ${this.painter.look(node)}`,
      "aria-current": `${node === this.current}`,
    };
    const card = html("button", attributes, ...this.painter.contents(node));
    if (node.children.length > 0) card.ariaExpanded = `${this.open.has(node)}`;
    card.addEventListener("click", () => this.choose(node));
    this.cards.set(node, card);
    return card;
  }

  /** @param {More<T>} more */
  more({ text, nearest }) {
    const card = html("button", { type: "button", class: "card more" }, `⋯ ${text}`);
    card.addEventListener("click", () => this.choose(nearest));
    return card;
  }
}
