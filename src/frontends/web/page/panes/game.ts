// The game on a board. It is still the Lisp program's: the board is read from what that prints, and
// a click types a column.

import { byId, onClick, setOptions } from "../dom";
import type { Viewer } from "../editing/viewer";
import type { State } from "../interpreter/session";
import type { Workbench } from "../workbench";
import { Board, type Score } from "./board";
import { candidates, heuristics, setUp } from "./heuristics";
import type { Tabs } from "./tabs";

const ASKS_FOR_MOVE = /(Your move|Try again): $/;
const RESULT = /^(You win|I win|Drawn|X win|O win|Game abandoned)\.$/m;
const RESULTS: Record<string, string> = { "You win": "You win!", "I win": "The machine wins." };
/** A row of the table that `:why` prints. */
const SCORE_ROW = /^ +([0-6]) +(\S+)(?: {2}wins at once)?( {2}<- chosen)?$/gm;
/** Where `:tree` draws. */
const TREE_FILE = "minimax-tree.html";
/** The choice of opponent that is no file. */
const MODEL = "";
const MOST_REMEMBERED = 20_000;

export class Game {
  private board = new Board((column) => this.bench.session.type(`${column}`));
  private opponent = byId<HTMLSelectElement>("opponent");
  private chosenOpponent: string | null = null;
  /** The last line that was typed, and what has been printed since. */
  private typed = "";
  private printed = "";
  private isOn = false;
  private isHumansTurn = false;
  private wantsFocus = false;

  constructor(
    private bench: Workbench,
    private tabs: Tabs,
    viewer: Viewer,
  ) {
    const { session } = bench;
    session.typed.listen((line) => ([this.typed, this.printed] = [line.trim().toLowerCase(), ""]));
    session.printed.listen(({ text }) => this.watch(text));
    session.stateChanged.listen((state) => this.follow(state));
    session.shownFiles.set(TREE_FILE, (page) =>
      viewer.show("The search behind the machine's last move", page),
    );
    session.abandonReading = () => (this.isHumansTurn ? session.type(null) : session.interrupt());
    tabs.shown.listen((name) => name === "game" && this.listOpponents());
    this.opponent.onchange = () => (this.chosenOpponent = this.opponent.value);
    for (const id of ["play", "start-play", "new-game"]) onClick(id, () => this.start());
    onClick("why", () => this.isHumansTurn && session.type(":why\n:tree"));
    onClick("undo-move", () => this.isHumansTurn && session.type(":undo"));
    onClick("hint", () => this.isHumansTurn && session.type(":hint"));
  }

  private listOpponents(): void {
    const options = candidates(this.bench).map((name): [string, string] => [name, `Your ${name}`]);
    options.push([MODEL, "The model"]);
    const [own] = heuristics(this.bench);
    setOptions(this.opponent, options, this.chosenOpponent ?? own ?? MODEL);
    byId("no-static").hidden = own !== undefined;
  }

  private start(): void {
    this.tabs.show("game");
    const depth = byId<HTMLSelectElement>("depth").value;
    const first = byId<HTMLInputElement>("machine-first").checked ? " t" : "";
    const file = this.opponent.value;
    this.wantsFocus = true;
    this.bench.session.run(
      file === MODEL
        ? `(progn (load 'model-game) (setq *max-depth* ${depth}) (play-the-model${first}))`
        : `(progn ${setUp(file, depth)} (play${first}))`,
    );
  }

  private watch(text: string): void {
    this.printed = (this.printed + text).slice(-MOST_REMEMBERED);
    // The human's piece is shown while the machine thinks.
    if (this.isOn && /^\d$/.test(this.typed) && text.endsWith("\n")) this.drawBoard();
  }

  /** Returns whether a Connect-4 board has been printed since the last line was typed. */
  private drawBoard(): boolean {
    const rows = this.bench.lisp.ask("board", { text: this.printed });
    if (rows.length > 0) this.board.draw(rows);
    return rows.length > 0;
  }

  private follow(state: State): void {
    const asksForMove = state === "reading" && ASKS_FOR_MOVE.test(this.printed);
    const result = RESULT.exec(this.printed)?.[1];
    this.isHumansTurn = asksForMove && (this.drawBoard() || this.isOn);
    if (this.isHumansTurn) this.offerMove();
    else if (this.isOn && state === "running")
      this.say(/^\d$/.test(this.typed) ? "The machine is thinking…" : null);
    else if (this.isOn || (state === "ready" && result)) {
      if (result) this.drawBoard();
      this.isOn = false;
      this.say(
        result ? (RESULTS[result] ?? `${result}.`) : "The game has stopped. The output says why.",
      );
    }
    if (state === "ready" && !this.isOn && !result) this.wantsFocus = false;
    this.board.setEnabled(this.isHumansTurn);
    for (const id of ["why", "undo-move", "hint"]) byId(id).ariaDisabled = `${!this.isOn}`;
  }

  private offerMove(): void {
    if (!this.isOn) this.tabs.show("game");
    if (this.wantsFocus) this.board.focus();
    [this.isOn, this.wantsFocus] = [true, false];
    const scores = [...this.printed.matchAll(SCORE_ROW)].map(
      ([, column, score, chosen]): Score => ({
        column: Number(column),
        score,
        isChosen: Boolean(chosen),
      }),
    );
    const chosen = scores.find((own) => own.isChosen);
    const remark = /^(In your place .*|I have not moved yet.|There is no move of yours .*)$/m.exec(
      this.printed,
    );
    if (chosen) {
      this.board.showScores(scores);
      this.say(
        `The machine chose column ${chosen.column}, which scored ${chosen.score}. Your move.`,
      );
    } else if (remark) this.say(remark[1]);
    else if (this.typed !== ":tree") this.say("Your move. Choose a column, or press 0 to 6.");
  }

  private say(text: string | null): void {
    if (text) byId("game-status").textContent = text;
  }
}
