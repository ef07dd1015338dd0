// The editor, which shows one file at a time.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { setDiagnosticsEffect } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import {
  Annotation,
  EditorState,
  type Extension,
  StateEffect,
  StateField,
} from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  type ViewUpdate,
} from "@codemirror/view";

import { announce, byId, messageOf, onClick } from "../dom";
import { isLisp } from "../files/files";
import type { Contents, Point, Span } from "../interpreter/protocol";
import { Signal } from "../signal";
import { BUNDLED, loadForm, type Workbench } from "../workbench";
import { Findings } from "./findings";
import { Language } from "./language";
import { offsetOf, pointAt } from "./places";
import type { Viewer } from "./viewer";

/** Marks a change that has come from the files, and so need not be saved. */
const fromFiles = Annotation.define<boolean>();
const markForm = StateEffect.define<DecorationSet>();
const currentForm = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, { effects, changes }) =>
    effects.find((own) => own.is(markForm))?.value ?? old.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

export class Editor {
  readonly opened = new Signal<string>();
  /** The user wants to read about this name. */
  readonly askedAbout = new Signal<string>();
  name = "";
  private view = new EditorView({ parent: byId("text") });
  /** Each file keeps its cursor, and what can be undone. */
  private states = new Map<string, EditorState>();
  private language: Language;
  private findings: Findings;

  constructor(
    private bench: Workbench,
    private viewer: Viewer,
  ) {
    const others = (): string[] => bench.files.programs().map(([, text]) => text);
    this.language = new Language(bench, () => [this.view.state.doc.toString(), ...others()]);
    this.findings = new Findings(bench);
    bench.files.changed.listen((names) => names.includes(this.name) && this.follow());
    bench.session.stateChanged.listen((state) =>
      this.markStop(state === "ready" ? bench.session.stop.at : null),
    );
    onClick("load", () => this.load());
    onClick("run-form", () => this.runForm());
    onClick("indent", () => this.indent());
  }

  /** A course file's name starts with `<bundled>/`. */
  read(name: string): Contents | null {
    return (
      this.bench.edition.course.find((file) => BUNDLED + file.name === name)?.text ??
      this.bench.files.read(name)
    );
  }

  open(name: string): void {
    const contents = this.read(name);
    this.states.set(this.name, this.view.state);
    this.name = name;
    const isText = typeof contents === "string";
    this.view.setState(
      (isText && this.states.get(name)) || this.newState(isText ? contents : null),
    );
    if (!isText) this.states.delete(name);
    this.catchUp();
    this.findings.list(this.view);
    byId("file-name").textContent = name.replace(BUNDLED, "") || "No file";
    byId("file-note").textContent = name.startsWith(BUNDLED) ? "a course file, to read" : "";
    byId("lisp-actions").hidden = !isText || !isLisp(name);
    if (isText && /\.html?$/i.test(name)) this.viewer.show(name, contents);
    else this.viewer.close();
    this.opened.emit(name);
  }

  focus(): void {
    this.view.focus();
  }

  goTo(name: string, point: Point): void {
    this.open(name);
    const anchor = offsetOf(this.view.state.doc, point);
    this.view.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: "center" }),
    });
    this.focus();
  }

  private newState(text: string | null): EditorState {
    const { name } = this;
    const isOwn = text !== null && !name.startsWith(BUNDLED);
    const missing = name ? "This file is not text. You can download it from the File menu." : "";
    return EditorState.create({
      doc: text ?? missing,
      extensions: [
        text !== null && isLisp(name) ? this.lispExtension(isOwn) : [],
        [
          lineNumbers(),
          highlightActiveLineGutter(),
          highlightSpecialChars(),
          history(),
          currentForm,
        ],
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
        EditorState.readOnly.of(!isOwn),
        EditorView.contentAttributes.of({
          "aria-label": "Editor",
          "aria-describedby": "editor-keys",
          tabindex: "0",
        }),
        EditorView.updateListener.of((update) => this.updated(update)),
      ],
    });
  }

  private lispExtension(isOwn: boolean): Extension {
    const command = (key: string, action: () => void) => ({ key, run: () => (action(), true) });
    const writing = [
      command("Enter", () => this.language.newLine(this.view)),
      command("Tab", () => this.indentLine()),
    ];
    return [
      this.language.extension(isOwn),
      isOwn ? [this.findings.extension(this.name), keymap.of(writing)] : [],
      keymap.of([
        command("Mod-Enter", () => this.runForm()),
        command("Mod-s", () => this.load()),
        command("Mod-Shift-Enter", () => this.load()),
        command("F1", () => this.askAbout()),
      ]),
    ];
  }

  private updated({ docChanged, transactions, state, view }: ViewUpdate): void {
    if (docChanged && !transactions.some((own) => own.annotation(fromFiles))) {
      this.bench.files.change([[this.name, state.doc.toString()]], "typed");
    }
    const isChecked = transactions.some(({ effects }) =>
      effects.some((own) => own.is(setDiagnosticsEffect)),
    );
    if (isChecked) this.findings.list(view);
  }

  /** The open file has been changed: here, by a program, or in another tab. */
  private follow(): void {
    const contents = this.read(this.name);
    if (contents === null) this.open(this.bench.files.names()[0] ?? "");
    else if (
      typeof contents !== "string" ||
      this.view.state.readOnly ||
      this.viewer.title === this.name
    )
      this.open(this.name);
    else this.catchUp();
  }

  private catchUp(): void {
    const [contents, { state }] = [this.read(this.name), this.view];
    if (typeof contents !== "string" || state.doc.eq(state.toText(contents))) return;
    const insert = state.toText(contents);
    const selection = { anchor: Math.min(state.selection.main.head, insert.length) };
    this.view.dispatch({
      changes: { from: 0, to: state.doc.length, insert },
      selection,
      annotations: fromFiles.of(true),
    });
  }

  private load(): void {
    this.bench.session.run(loadForm(this.name));
  }

  /** Runs the selection, or else the form at the cursor. */
  private runForm(): void {
    const { state } = this.view;
    const { from, to, head, empty } = state.selection.main;
    const around = { before: state.sliceDoc(0, head), after: state.sliceDoc(head) };
    const range = empty ? this.bench.lisp.ask("form", around) : [from, to];
    const text = range ? state.sliceDoc(...range) : "";
    if (!range || !this.bench.lisp.ask("cursor", { before: text, margin: 0 }).isWhole) {
      return announce("There is no whole form at the cursor.");
    }
    const point = pointAt(state.doc, range[0] + text.search(/\S|$/));
    this.bench.session.run(text.trim(), { source: this.name, point });
  }

  private indent(): void {
    const { doc, readOnly } = this.view.state;
    try {
      const margins = readOnly ? [] : this.bench.lisp.ask("margins", { text: doc.toString() });
      const changes = margins.map(([line, length, spaces]) => {
        const { from } = doc.line(line);
        return { from, to: from + length, insert: " ".repeat(spaces) };
      });
      this.view.dispatch({ changes });
    } catch (error) {
      announce(`${this.name} cannot be indented: ${messageOf(error)}.`);
    }
  }

  private indentLine(): void {
    const { state } = this.view;
    if (!state.selection.main.empty) return this.indent();
    const { from, text } = state.doc.lineAt(state.selection.main.head);
    const { indentation } = this.bench.lisp.ask("cursor", {
      before: state.sliceDoc(0, from),
      margin: 0,
    });
    if (indentation === null) return;
    const changes = state.changes({
      from,
      to: from + text.search(/\S|$/),
      insert: " ".repeat(indentation),
    });
    const anchor = Math.max(changes.mapPos(state.selection.main.head, 1), from + indentation);
    this.view.dispatch({ changes, selection: { anchor } });
  }

  private askAbout(): void {
    const { state } = this.view;
    const [from, to] = this.language.symbolAt(state, state.selection.main.head) ?? [0, 0];
    this.askedAbout.emit(state.sliceDoc(from, to));
  }

  /** Marks the form at which the program has stopped, unless its line has been edited since. */
  private markStop(span: Span | null): void {
    const name = span?.source.replace(/^\.?\//, "") ?? "";
    if (span && typeof this.read(name) === "string") {
      this.open(name);
      const { doc } = this.view.state;
      const [from, to] = [offsetOf(doc, span.start), offsetOf(doc, span.end)];
      if (from < to && doc.lineAt(from).text.includes(span.first_line.trim())) {
        const marks = Decoration.set(Decoration.mark({ class: "current-form" }).range(from, to));
        return this.view.dispatch({
          effects: [markForm.of(marks), EditorView.scrollIntoView(from, { yMargin: 60 })],
        });
      }
    }
    if (this.view.state.field(currentForm, false)?.size)
      this.view.dispatch({ effects: markForm.of(Decoration.none) });
  }
}
