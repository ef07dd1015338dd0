// A Connect-4 board, on which each column is a button.

import { byId, html } from "../dom";
import type { Rows } from "../interpreter/protocol";

const [COLUMNS, ROWS] = [7, 6];

export interface Score {
  column: number;
  score: string;
  isChosen: boolean;
}

export class Board {
  private columns = Array.from({ length: COLUMNS }, (_, index) => this.makeColumn(index));
  private rows: Rows = [];

  constructor(private choose: (column: number) => void) {
    byId("board").append(...this.columns);
    byId("game-pane").addEventListener("keydown", (event) => this.press(event));
    this.draw([]);
  }

  draw(rows: Rows): void {
    const count = (own: Rows): number => own.flat().filter(({ piece }) => piece !== " ").length;
    const isSame = JSON.stringify(rows) === JSON.stringify(this.rows);
    if (isSame && rows.length > 0) return;
    const hasGrown = count(rows) > count(this.rows);
    this.columns.forEach((element, column) => {
      const cells = Array.from({ length: ROWS }, (_, row) => rows[row]?.[column]);
      const holes = cells.map((cell, row) => {
        if (!cell || cell.piece === " ") return html("span", { class: "hole" });
        const isNew = hasGrown && this.rows[row]?.[column].piece !== cell.piece;
        const looks = [
          "piece",
          cell.piece === "X" ? "x" : "o",
          isNew ? "new" : "",
          cell.wins ? "wins" : "",
        ];
        return html(
          "span",
          { class: "hole" },
          html("span", { class: looks.join(" "), style: `--row: ${row}` }),
        );
      });
      const pieces = cells
        .map((cell) => cell?.piece.trim())
        .filter(Boolean)
        .reverse();
      element.replaceChildren(...holes, html("span", { class: "number" }, `${column}`));
      element.ariaLabel = `Column ${column}: ${pieces.join(", ") || "empty"}`;
    });
    this.rows = rows;
    this.showScores([]);
  }

  showScores(scores: Score[]): void {
    const cell = (column: number): HTMLElement => {
      const own = scores.find((score) => score.column === column);
      return html("span", { class: own?.isChosen ? "chosen" : "" }, own?.score ?? "");
    };
    byId("scores").replaceChildren(
      ...(scores.length > 0 ? this.columns.map((_, column) => cell(column)) : []),
    );
  }

  setEnabled(isEnabled: boolean): void {
    // Not `disabled`, which would lose the focus while the machine thinks.
    this.columns.forEach((element, column) => {
      element.ariaDisabled = `${!isEnabled || this.rows[0]?.[column].piece !== " "}`;
    });
  }

  focus(): void {
    this.columns[3].focus();
  }

  private makeColumn(index: number): HTMLButtonElement {
    const element = html("button", { type: "button", class: "column", "aria-disabled": "true" });
    element.onclick = () => element.ariaDisabled === "false" && this.choose(index);
    return element;
  }

  private press(event: KeyboardEvent): void {
    if (event.target instanceof HTMLSelectElement || event.ctrlKey || event.metaKey || event.altKey)
      return;
    const at = this.columns.findIndex((element) => element === event.target);
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step && at >= 0) this.columns[(at + step + COLUMNS) % COLUMNS].focus();
    if (!/^[0-6]$/.test(event.key)) return;
    this.columns[Number(event.key)].focus();
    this.columns[Number(event.key)].click();
  }
}
