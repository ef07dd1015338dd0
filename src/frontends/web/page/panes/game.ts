// The game on a board. It is still the Lisp program's: that sends events, and a click types a
// column.

import { button, byId, html, onClick, setOptions } from "../dom";
import type { Editor } from "../editing/editor";
import type { Viewer } from "../editing/viewer";
import type { GameEvent, Turn } from "../interpreter/messages";
import type { Report, Tagged } from "../interpreter/protocol";
import type { Table } from "../interpreter/session";
import { withLinks } from "../prompt/reports";
import { BUNDLED, type Workbench } from "../workbench";
import { Board } from "./board";
import { candidates, heuristics, setUp } from "./heuristics";
import type { Tabs } from "./tabs";

type Playing = Extract<GameEvent, { playing: unknown }>["playing"];
/** A game that is `halted` has left the prompt free, and can go on. */
type Phase = "off" | "starting" | "on" | "halted" | "over";

const STATUSES: Record<Turn, string> = {
  human: "Your move. Choose a column, or press 0 to 6.",
  machine: "The machine is thinking…",
  won: "You win!",
  lost: "The machine wins.",
  drawn: "Drawn.",
  abandoned: "Game abandoned.",
};
/** Where `:tree` draws. */
const TREE_FILE = "minimax-tree.html";
/** The choice of opponent that is no file. */
const MODEL = "";

export class Game implements Table {
  private board = new Board((column) => this.bench.session.type(`${column}`));
  private opponent = byId<HTMLSelectElement>("opponent");
  private chosenOpponent: string | null = null;
  private phase: Phase = "off";
  private turn: Turn = "abandoned";
  private playing: Playing | null = null;
  /** The form that the page has typed to start a game, until that game is on. */
  private starting = "";
  /** Whether the page has paused the game, and is to take it up again. */
  private isToResume = false;
  private failure: Report | null = null;

  constructor(
    private bench: Workbench,
    private tabs: Tabs,
    private viewer: Viewer,
    private editor: Editor,
  ) {
    const { session } = bench;
    session.table = this;
    session.played.listen((event) => this.hear(event));
    session.reported.listen((report) => (this.failure = report));
    session.stateChanged.listen(() => this.follow());
    session.restarted.listen(() => {
      if (this.phase !== "off") this.say("The game has ended with the interpreter.");
      [this.phase, this.isToResume, this.starting] = ["off", false, ""];
    });
    session.shownFiles.set(TREE_FILE, (page) => this.showTree(page));
    tabs.shown.listen((name) => name === "game" && this.listOpponents());
    bench.files.changed.listen(() => byId("game-pane").hidden || this.listOpponents());
    this.opponent.onchange = () => (this.chosenOpponent = this.opponent.value);
    for (const id of ["play", "start-play", "new-game"]) onClick(id, () => this.start());
    onClick("why", () => this.command("why", [":why", ":tree"]));
    onClick("undo-move", () => this.command("undo-move", [":undo"]));
    onClick("hint", () => this.command("hint", [":hint"]));
    onClick("resume", () => this.resume());
  }

  get isWaiting(): boolean {
    return this.phase === "on" && this.turn === "human" && this.bench.session.state === "reading";
  }

  get takesColumns(): boolean {
    return this.board.columns.length > 0;
  }

  pause(): string {
    [this.phase, this.isToResume] = ["halted", true];
    return ":pause";
  }

  private resume(command = ""): void {
    this.bench.session.run(`(${this.playing?.resumer.toLowerCase()}${command && " "}${command})`, {
      shows: "nothing",
    });
  }

  private command(id: string, commands: string[]): void {
    if (byId(id).ariaDisabled === "true") return;
    if (this.isWaiting) this.bench.session.type(commands.join("\n"));
    else commands.forEach((command) => this.resume(command));
  }

  private listOpponents(): void {
    const options = candidates(this.bench).map((name): [string, string] => [name, `Your ${name}`]);
    const [best] = heuristics(this.bench);
    setOptions(
      this.opponent,
      [...options, [MODEL, "The model"]],
      this.chosenOpponent ?? best ?? MODEL,
    );
    byId("no-static").hidden = best !== undefined;
  }

  /** Whatever game is on, or is about to be, gives way to one with the settings that are shown. */
  private start(): void {
    const { session } = this.bench;
    this.tabs.bring("game");
    const depth = `(setq *max-depth* ${byId<HTMLSelectElement>("depth").value})`;
    const first = byId<HTMLInputElement>("machine-first").checked ? " t" : "";
    const form =
      this.opponent.value === MODEL
        ? `(progn (load 'model-game) ${depth} (play-the-model${first}))`
        : `(progn ${setUp(this.opponent.value, this.bench)} ${depth} (play${first}))`;
    if (form === this.starting) return;
    if (this.isWaiting) session.type(":quit");
    else if (this.phase === "starting" || this.phase === "on") session.interrupt();
    [this.phase, this.starting, this.isToResume, this.failure] = ["starting", form, false, null];
    session.run(form);
  }

  private hear(event: Tagged<GameEvent>): void {
    if (event[0] === "playing") {
      if (this.phase === "off" || this.phase === "over" || this.starting) this.tabs.bring("game");
      if (this.starting) this.board.focus();
      [this.phase, this.playing, this.starting] = ["on", event[1], ""];
      [this.isToResume, this.failure, this.turn] = [false, null, "machine"];
      byId("game-opponent").textContent = describe(event[1]);
      byId("game-fault").replaceChildren();
    } else if (event[0] === "position") {
      const { columns, turn } = event[1];
      const isNews =
        turn !== this.turn || JSON.stringify(columns) !== JSON.stringify(this.board.columns);
      this.board.draw(columns ?? []);
      this.turn = turn;
      if (this.phase === "on" && turn !== "human" && turn !== "machine") this.phase = "over";
      if (isNews)
        this.say(
          turn === "human" && !columns ? "Your move. Type it at the prompt." : STATUSES[turn],
        );
      this.viewer.showNews();
    } else if (event[0] === "scores") {
      const chosen = event[1].find(({ chosen }) => chosen);
      this.board.showScores(event[1]);
      const move = `${this.takesColumns ? "column " : ""}${chosen?.name}`;
      const next = this.turn === "human" ? "Your move." : STATUSES[this.turn];
      this.say(`The machine chose ${move}, which scored ${chosen?.score}. ${next}`);
    } else this.say(event[0] === "hint" ? `In your place I would play ${event[1]}.` : event[1]);
  }

  private follow(): void {
    const { session } = this.bench;
    if (session.isIdle && this.isToResume) {
      this.isToResume = false;
      // The session is in the middle of saying that it is ready.
      queueMicrotask(() => this.resume());
    } else if (session.isIdle && (this.phase === "on" || this.phase === "starting")) {
      [this.phase, this.starting] = [this.phase === "on" ? "halted" : "off", ""];
      this.say(this.failure ? "The game has stopped." : "The game is paused.");
      if (this.failure) this.showFailure(this.failure);
    }
    const canLookBack = this.phase === "over" && this.turn !== "abandoned";
    this.board.setEnabled(this.isWaiting);
    byId("hint").ariaDisabled = `${!this.isWaiting}`;
    byId("undo-move").ariaDisabled = `${!this.isWaiting && !(canLookBack && session.isIdle)}`;
    byId("why").ariaDisabled =
      `${!this.isWaiting && !(canLookBack && session.isIdle && this.turn === "lost")}`;
    byId("game-controls").classList.toggle("on", this.phase === "on");
    byId("resume").hidden = this.phase !== "halted" || !session.isIdle || this.isToResume;
  }

  /** The message, without the calls of the search, and a way to the student's own function. */
  private showFailure({ text, calls }: Report): void {
    const lines = text.trimEnd().split("\n");
    const end = lines.indexOf(calls[0]?.line ?? "");
    const message = lines.slice(0, end > 0 ? end - 1 : undefined).join("\n");
    const linked = withLinks(message, this.editor);
    // With no link, the only place is the form that started the game, which tells nobody anything.
    const shown = linked.length > 1 ? linked : [lines[0]];
    const { file, line } = (this.phase === "halted" && this.playing) || {};
    const open = (): void => this.editor.goTo(file ?? "", { line: line ?? 1, column: 1 });
    byId("game-fault").replaceChildren(
      html("pre", { class: "difference" }, ...shown),
      ...(file && this.editor.read(file) !== null
        ? [button(`Show STATIC, at ${file}:${line}`, open)]
        : []),
    );
  }

  private showTree(page: string): void {
    const position = (): string => JSON.stringify(this.board.columns);
    const [then, files] = [position(), this.bench.files.basis()];
    const moves = this.board.columns.flat().filter(({ piece }) => piece === "O").length;
    const title = `The search behind the machine's move${moves > 0 ? ` ${moves}` : ""}`;
    this.viewer.show(title, page, () => (position() === then ? files() : "the game has moved on."));
  }

  private say(text: string): void {
    byId("game-status").textContent = text;
  }
}

function describe(playing: Playing): string {
  const depth = playing.depth === null ? "" : `, at depth ${playing.depth}`;
  return `Against ${opponentOf(playing)}${depth}.`;
}

function opponentOf({ file, constant }: Playing): string {
  if (file === null) return "the model";
  if (constant === null) return `the STATIC of ${ownerOf(file)}`;
  return `the stub of ${ownerOf(file)}, which scores every position ${constant}`;
}

function ownerOf(file: string): string {
  if (file.startsWith(BUNDLED)) return file.slice(BUNDLED.length);
  return file.startsWith("<") ? "the prompt" : `your ${file}`;
}
