// The prompt: the log, the line that is being typed, and the buttons above them.

import { history, historyKeymap, standardKeymap } from "@codemirror/commands";
import { EditorView, keymap, tooltips } from "@codemirror/view";

import { byId, html, onClick, reveal } from "../dom";
import type { Editor } from "../editing/editor";
import { Language } from "../editing/language";
import type { Line, State } from "../interpreter/session";
import { Signal } from "../signal";
import type { Workbench } from "../workbench";
import { History } from "./history";
import { Log } from "./log";
import { drawReport } from "./reports";

/** After a longer question, the answer is typed on the next line. */
const LONGEST_QUESTION = 32;
/** A moment's work does not change the status, which would flicker. */
const BUSY_AFTER_MS = 150;
const RUN_FILE = "courselisp-run.html";

export class Prompt {
  /** The user wants to read about this name. */
  readonly askedAbout = new Signal<string>();
  private log = new Log();
  private history: History;
  private language: Language;
  private view: EditorView;
  /** The column at which the form that is being read began. */
  private margin = 0;
  private statusTimer = 0;
  private lastForm = "";
  /** The start of a report whose error is still being looked into. */
  private opening: HTMLElement | null = null;

  constructor(
    private bench: Workbench,
    editor: Editor,
  ) {
    const { session } = bench;
    this.history = new History(bench.storage);
    this.language = new Language(bench, () => []);
    this.view = this.makeInput();
    session.printed.listen(({ text, isError }) => {
      if (isError) this.log.add(drawReport({ text, calls: [] }, editor));
      else this.log.write(text);
      this.margin = 0;
      this.placeInput();
    });
    session.reportOpened.listen((text) => {
      this.opening = drawReport({ text, calls: [] }, editor);
      this.log.add(this.opening, true);
    });
    session.reported.listen((report) => this.showReport(drawReport(report, editor)));
    session.remarked.listen((text) => this.log.add(html("div", { class: "remark" }, `${text}\n`)));
    session.typed.listen((line) => this.echo(line));
    session.stateChanged.listen((state) => this.showState(state));
    session.shownFiles.set(RUN_FILE, (page) =>
      editor.viewer.show(`The run of ${this.lastForm}`, page, bench.files.basis()),
    );
    onClick("draw", () => this.draw());
    onClick("stop", () => (session.interrupt(), this.focus()));
    onClick("restart", () => (session.restart(), this.focus()));
    onClick("clear", () => this.log.clear());
    for (const element of byId("stepper").querySelectorAll("button"))
      element.onclick = () => {
        if (session.state === "ready" && session.prompt.stoppedAt) session.type(element.value);
        if (!byId("steps").contains(element)) this.focus();
      };
    byId("screen").addEventListener("click", ({ target }) => {
      const isControl = target instanceof Element && target.closest("a, button");
      if (!isControl && getSelection()?.isCollapsed) this.view.focus();
    });
  }

  focus(): void {
    this.view.focus();
  }

  askAbout(): void {
    this.askedAbout.emit(this.language.nameAtCursor(this.view.state));
  }

  private makeInput(): EditorView {
    const { session } = this.bench;
    const isEmpty = (): boolean => this.view.state.doc.length === 0;
    const keys = keymap.of([
      {
        key: "Enter",
        run: () => this.enter(),
        shift: (view) => this.language.newLine(view, this.log.openLine.length),
      },
      { key: "ArrowUp", run: () => this.recall(1) },
      { key: "ArrowDown", run: () => this.recall(-1) },
      { key: "Ctrl-c", run: () => this.interrupt() },
      {
        key: "Ctrl-d",
        run: () => isEmpty() && (session.state === "reading" && session.type(null), true),
      },
    ]);
    return new EditorView({
      parent: byId("input"),
      extensions: [
        [
          this.language.extension(false),
          keys,
          history(),
          keymap.of([...standardKeymap, ...historyKeymap]),
        ],
        [EditorView.lineWrapping, tooltips({ parent: byId("tooltips") })],
        EditorView.contentAttributes.of({ "aria-label": "Prompt", enterkeyhint: "enter" }),
        EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
          if (docChanged || selectionSet) byId("usage").textContent = this.language.usage(state);
          if (docChanged) this.log.follow();
        }),
      ],
    });
  }

  /** Sends what has been typed, unless it is a form that is still open. */
  private enter(): boolean {
    const { session, lisp } = this.bench;
    const text = this.view.state.doc.toString();
    const { table } = session;
    const interruptsGame =
      table?.isWaiting && table.takesColumns && text.trimStart().startsWith("(");
    if (session.state !== "reading" || interruptsGame) {
      const { isWhole } = lisp.ask("cursor", { before: text, margin: 0 });
      if (!isWhole) return this.language.newLine(this.view, this.log.openLine.length);
      this.history.add(text.trimEnd());
      if (text.trimStart().startsWith("(")) this.lastForm = text.trim();
    }
    this.setText("");
    this.log.follow();
    if (interruptsGame) session.run(text.trim());
    else session.type(text.replace(/\n$/, ""));
    return true;
  }

  /** Draws the run of the form that is being typed, or else of the last one. */
  private draw(): void {
    const { session, lisp } = this.bench;
    const text = this.view.state.doc.toString().trim();
    const form = text || this.lastForm;
    if (!form.startsWith("(") || !lisp.ask("cursor", { before: form, margin: 0 }).isWhole) {
      session.remarked.emit("Type a whole form at the prompt, such as (reverse '(a b)), to draw.");
      return this.focus();
    }
    if (text) this.history.add(text);
    this.lastForm = form;
    this.setText("");
    const load = "(load 'run-picture :verbose nil)";
    // A comment at its end would hide the closing parentheses.
    const end = form.includes(";") ? "\n))" : "))";
    session.run(`(progn ${load} (run-picture "${RUN_FILE}" ${form}${end}`);
  }

  private interrupt(): boolean {
    if (!this.view.state.selection.main.empty) return false;
    this.setText("");
    this.bench.session.interrupt();
    return true;
  }

  private recall(steps: number): boolean {
    const { doc, selection } = this.view.state;
    if (doc.lineAt(selection.main.head).number !== (steps > 0 ? 1 : doc.lines)) return false;
    const text = this.history.move(steps, doc.toString());
    if (text !== undefined) this.setText(text);
    return text !== undefined;
  }

  private setText(insert: string): void {
    this.view.dispatch({
      changes: { from: 0, to: this.view.state.doc.length, insert },
      selection: { anchor: insert.length },
    });
  }

  /** The later lines of a form stand under its first, as they did while it was typed. */
  private echo({ text, shows }: Line): void {
    const indentation = this.log.openLine ? "" : " ".repeat(this.margin);
    if (this.log.openLine) this.margin = Math.min(this.log.openLine.length, LONGEST_QUESTION);
    if (shows !== "nothing") this.log.follow();
    if (shows === "start") {
      this.log.keepInView();
      reveal(byId("console"));
    }
    this.log.write(`${indentation}${text}\n`, "typed");
    this.placeInput();
  }

  /** The input carries on from the open line, as on a terminal. */
  private placeInput(): void {
    const { length } = this.log.openLine;
    const isBeside = length > 0 && length <= LONGEST_QUESTION;
    byId("input").style.margin = isBeside ? `-1lh 0 0 ${length}ch` : "";
  }

  private showReport(report: HTMLElement): void {
    if (this.opening?.isConnected) this.log.replace(this.opening, report);
    else this.log.add(report, true);
    this.opening = null;
  }

  private showState(state: State): void {
    const { stoppedAt: at, canStep } = this.bench.session.prompt;
    const show = (): void => {
      const words = {
        running: "Running…",
        reading: "Waiting for input",
        ready: at ? "Stopped" : "Ready",
      };
      byId("status").textContent = words[state];
      byId("console").dataset.state = state;
      byId("log").ariaBusy = `${state === "running"}`;
      byId("stepper").hidden = state !== "ready" || !at;
      byId("steps").hidden = !canStep;
    };
    clearTimeout(this.statusTimer);
    if (state === "running") this.statusTimer = window.setTimeout(show, BUSY_AFTER_MS);
    else show();
    this.placeInput();
  }
}
