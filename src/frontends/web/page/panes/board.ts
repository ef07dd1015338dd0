// A Connect-4 board, on which each column is a button.

import { byId, figure, html } from "../dom";
import type { Cell, MoveScore } from "../interpreter/messages";

const [COLUMNS, ROWS] = [7, 6];

const count = (columns: Cell[][]): number =>
  columns.flat().filter(({ piece }) => piece !== " ").length;

export class Board {
  /** Each is from the bottom up. */
  columns: Cell[][] = [];
  private buttons = Array.from({ length: COLUMNS }, (_, index) => this.makeButton(index));

  constructor(private choose: (column: number) => void) {
    byId("board").append(...this.buttons);
    byId("game-pane").addEventListener("keydown", (event) => this.press(event));
    this.draw([]);
  }

  draw(columns: Cell[][]): void {
    if (columns.length > 0 && JSON.stringify(columns) === JSON.stringify(this.columns)) return;
    const hasGrown = count(columns) > count(this.columns);
    this.buttons.forEach((element, column) => {
      const drawHole = (_: unknown, fromTop: number): HTMLElement => {
        const row = ROWS - 1 - fromTop;
        const { piece = " ", wins = false } = columns[column]?.[row] ?? {};
        const isNew = hasGrown && this.columns[column]?.[row].piece !== piece;
        const looks = ["piece", piece.toLowerCase(), isNew ? "new" : "", wins ? "wins" : ""];
        const disc =
          piece !== " " && html("span", { class: looks.join(" "), style: `--row: ${fromTop}` });
        return html("span", { class: "hole" }, disc);
      };
      const pieces = (columns[column] ?? []).map(({ piece }) => piece.trim()).filter(Boolean);
      element.replaceChildren(
        ...Array.from({ length: ROWS }, drawHole),
        html("span", { class: "number" }, `${column}`),
      );
      element.ariaLabel = `Column ${column}: ${pieces.join(", ") || "empty"}`;
    });
    this.columns = columns;
    this.showScores([]);
  }

  showScores(scores: MoveScore[]): void {
    const cell = (_: unknown, column: number): HTMLElement => {
      const { score = "", chosen = false } = scores.find(({ name }) => name === `${column}`) ?? {};
      const text =
        score.length > 6 && Number.isFinite(Number(score)) ? figure(Number(score)) : score;
      return html("span", { class: chosen ? "chosen" : "", title: score }, text);
    };
    byId("scores").replaceChildren(...(scores.length > 0 ? this.buttons.map(cell) : []));
  }

  setEnabled(isEnabled: boolean): void {
    // Not `disabled`, which would lose the focus while the machine thinks.
    this.buttons.forEach((element, column) => {
      element.ariaDisabled = `${!isEnabled || this.columns[column]?.[ROWS - 1].piece !== " "}`;
    });
  }

  focus(): void {
    this.buttons[3].focus();
  }

  private makeButton(index: number): HTMLButtonElement {
    const element = html("button", { type: "button", class: "column", "aria-disabled": "true" });
    element.onclick = () => element.ariaDisabled === "false" && this.choose(index);
    return element;
  }

  private press({ target, key, repeat, ctrlKey, metaKey, altKey }: KeyboardEvent): void {
    if (target instanceof HTMLSelectElement || ctrlKey || metaKey || altKey) return;
    const at = this.buttons.findIndex((element) => element === target);
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step && at >= 0) this.buttons[(at + step + COLUMNS) % COLUMNS].focus();
    if (!/^[0-6]$/.test(key) || repeat) return;
    this.buttons[Number(key)].focus();
    this.buttons[Number(key)].click();
  }
}
