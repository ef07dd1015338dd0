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
  Transaction,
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

import { announce, byId, messageOf, onClick, reveal } from "../dom";
import { difference, isLisp } from "../files/files";
import type { Contents, Point, Span } from "../interpreter/messages";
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
    effects.find((each) => each.is(markForm))?.value ?? old.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

export class Editor {
  readonly opened = new Signal<string>();
  /** The user wants to read about this name. */
  readonly askedAbout = new Signal<string>();
  name = "";
  private view = new EditorView({ parent: byId("text") });
  /** Each text keeps its cursor, its scroll, and what can be undone. */
  private kept = new Map<string, { state: EditorState; scroll: StateEffect<unknown> }>();
  private isShowingText = false;
  private language: Language;
  private findings: Findings;

  constructor(
    private bench: Workbench,
    readonly viewer: Viewer,
  ) {
    const others = (): string[] => bench.files.programs().map(([, text]) => text);
    this.language = new Language(bench, () => [this.view.state.doc.toString(), ...others()]);
    this.findings = new Findings(bench);
    bench.files.changed.listen((names) => this.follow(names));
    bench.session.stateChanged.listen(() => this.followStop());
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
    const isText = typeof contents === "string";
    this.keep(this.name);
    [this.name, this.isShowingText] = [name, isText];
    const kept = isText ? this.kept.get(name) : undefined;
    this.view.setState(kept?.state ?? this.newState(isText ? contents : null));
    if (kept) this.view.dispatch({ effects: kept.scroll });
    else this.view.scrollDOM.scrollTo(0, 0);
    this.catchUp();
    this.markStop();
    this.findings.list(this.view);
    byId("file-name").textContent = name.replace(BUNDLED, "") || "No file";
    byId("file-note").textContent = name.startsWith(BUNDLED) ? "a course file, to read" : "";
    byId("lisp-actions").hidden = !isText || !isLisp(name);
    if (isText && /\.html?$/i.test(name)) this.viewer.show(name, contents);
    else this.viewer.close();
    this.opened.emit(name);
  }

  private keep(name: string): void {
    if (this.isShowingText)
      this.kept.set(name, { state: this.view.state, scroll: this.view.scrollSnapshot() });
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
    reveal(byId("editor"));
  }

  private newState(text: string | null): EditorState {
    const { name } = this;
    const isWritable = text !== null && !name.startsWith(BUNDLED);
    const missing = name ? "This file is not text. You can download it from the File menu." : "";
    return EditorState.create({
      doc: text ?? missing,
      extensions: [
        text !== null && isLisp(name) ? this.lispExtension(isWritable) : [],
        [
          lineNumbers(),
          highlightActiveLineGutter(),
          highlightSpecialChars(),
          history(),
          currentForm,
        ],
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
        EditorState.readOnly.of(!isWritable),
        EditorView.contentAttributes.of({
          "aria-label": "Editor",
          "aria-describedby": "editor-keys",
          tabindex: "0",
        }),
        EditorView.updateListener.of((update) => this.updated(update)),
      ],
    });
  }

  private lispExtension(isWritable: boolean): Extension {
    const command = (key: string, action: () => void) => ({ key, run: () => (action(), true) });
    const writing = [
      command("Enter", () => this.language.newLine(this.view)),
      command("Tab", () => this.indentLine()),
    ];
    return [
      this.language.extension(isWritable),
      isWritable ? [this.findings.extension(() => this.name), keymap.of(writing)] : [],
      keymap.of([
        command("Mod-Enter", () => this.runForm()),
        command("Mod-Shift-Enter", () => this.load()),
      ]),
    ];
  }

  private updated({ docChanged, transactions, state, view }: ViewUpdate): void {
    if (docChanged && !transactions.some((each) => each.annotation(fromFiles))) {
      this.bench.files.change([[this.name, state.doc.toString()]], "typed");
    }
    const isChecked = transactions.some(({ effects }) =>
      effects.some((each) => each.is(setDiagnosticsEffect)),
    );
    if (isChecked) this.findings.list(view);
  }

  /** These files have been changed: here, by a program, or in another tab. */
  private follow(names: string[]): void {
    const { files } = this.bench;
    const [old, heir, contents] = [this.name, files.successor(this.name), this.read(this.name)];
    const causeOf = (name: string) => files.history(name).at(-1)?.cause;
    const isEdited = (name: string): boolean =>
      causeOf(name) === "typed" || causeOf(name) === "folder";
    // Once a whole text has been replaced, undoing what was typed in it would make nonsense.
    for (const name of names.filter((name) => !isEdited(name))) this.kept.delete(name);
    if (!names.includes(old)) return;
    if (
      typeof contents === "string" &&
      this.isShowingText &&
      isEdited(old) &&
      this.viewer.title !== old
    )
      return this.catchUp();
    if (heir !== undefined && isLisp(heir) === isLisp(old)) this.keep(heir);
    this.isShowingText = false;
    if (contents === null && heir === undefined && this.view.hasFocus) {
      // What is typed next was not meant for the file that takes its place.
      this.view.contentDOM.blur();
      announce(`${old} has been deleted elsewhere. It is under Deleted files.`);
    }
    this.open(contents !== null ? old : (heir ?? files.names()[0] ?? ""));
  }

  /** Makes the smallest change, so that the cursor and this tab's own undoing keep their places. */
  private catchUp(): void {
    const [contents, { state }] = [this.read(this.name), this.view];
    if (typeof contents !== "string" || state.doc.eq(state.toText(contents))) return;
    this.view.dispatch({
      changes: difference(state.doc.toString(), state.toText(contents).toString()),
      annotations: [fromFiles.of(true), Transaction.addToHistory.of(false)],
    });
  }

  load(): void {
    if (isLisp(this.name)) this.bench.session.run(loadForm(this.name, this.bench.files));
  }

  /** Runs the selection, or else the form at the cursor. */
  private runForm(): void {
    const { state } = this.view;
    const { from, to, head, empty } = state.selection.main;
    const around = { before: state.sliceDoc(0, head), after: state.sliceDoc(head) };
    const range = empty ? this.bench.lisp.ask("form", around) : [from, to];
    const text = range ? state.sliceDoc(...range) : "";
    if (!range || !this.bench.lisp.ask("cursor", { before: text, margin: 0 }).isWhole) {
      announce("There is no whole form at the cursor.");
      return;
    }
    const point = pointAt(state.doc, range[0] + text.search(/\S|$/));
    this.bench.session.run(text.trim(), { origin: { source: this.name, point } });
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

  askAbout(): void {
    this.askedAbout.emit(this.language.nameAtCursor(this.view.state));
  }

  /** Where the program has stopped, if it is waiting there. */
  private stop(): Span | null {
    const { state, prompt } = this.bench.session;
    const span = state === "ready" ? prompt.stoppedAt : null;
    return span && { ...span, source: span.source.replace(/^\.?\//, "") };
  }

  /** A new stop opens its file, unless the student is typing in another. */
  private followStop(): void {
    const name = this.stop()?.source;
    const isNew = this.bench.session.prompt.isNewStop;
    if (name && isNew && !this.view.hasFocus && typeof this.read(name) === "string")
      this.open(name);
    this.markStop(isNew && !this.view.hasFocus);
  }

  /** Marks the form at which the program has stopped, unless its line has been edited since. */
  private markStop(isToBeSeen = false): void {
    const span = this.stop();
    if (span?.source === this.name) {
      const { doc } = this.view.state;
      const [from, to] = [offsetOf(doc, span.start), offsetOf(doc, span.end)];
      if (from < to && doc.lineAt(from).text.includes(span.first_line.trim())) {
        const marks = Decoration.set(Decoration.mark({ class: "current-form" }).range(from, to));
        const scroll = isToBeSeen ? [EditorView.scrollIntoView(from, { yMargin: 60 })] : [];
        return this.view.dispatch({ effects: [markForm.of(marks), ...scroll] });
      }
    }
    if (this.view.state.field(currentForm, false)?.size)
      this.view.dispatch({ effects: markForm.of(Decoration.none) });
  }
}
