// Teaches CodeMirror Lisp. Every answer comes from the interpreter.

import {
  acceptCompletion,
  autocompletion,
  closeCompletion,
  type CompletionContext,
  type CompletionResult,
  completionStatus,
  moveCompletionSelection,
  selectedCompletion,
  startCompletion,
} from "@codemirror/autocomplete";
import { type EditorState, type Extension, Prec, type Range, StateField } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  hoverTooltip,
  keymap,
  type Tooltip,
} from "@codemirror/view";

import { html, referenceEntry } from "../dom";
import type { Token } from "../interpreter/protocol";
import type { Workbench } from "../workbench";

/** A longer text is data, and is left plain so that typing stays quick. */
const LONGEST_PROGRAM = 400_000;
const COLOURED = ["comment", "string", "keyword", "constant", "operator"];

export class Language {
  private tokens = StateField.define<Token[]>({
    create: (state) => this.scan(state),
    update: (old, change) => (change.docChanged ? this.scan(change.state) : old),
  });

  /** `texts` are the programs whose definitions count, besides those that the prompt has. */
  constructor(
    private bench: Workbench,
    private texts: () => string[],
  ) {}

  extension(completesUnasked: boolean): Extension {
    return [
      this.tokens,
      EditorView.decorations.compute([this.tokens], (state) => colours(state.field(this.tokens))),
      EditorView.decorations.compute([this.tokens, "selection"], (state) => this.pair(state)),
      hoverTooltip((view, offset) => this.documentation(view.state, offset)),
      autocompletion({
        override: [(context) => this.completions(context)],
        activateOnTyping: completesUnasked,
        // So that Enter ends the line, unless a word has been picked.
        selectOnOpen: false,
        defaultKeymap: false,
        icons: false,
        interactionDelay: 0,
      }),
      Prec.highest(
        keymap.of([
          { key: "Tab", run: (view) => this.complete(view) },
          { key: "Ctrl-Space", run: startCompletion },
          { key: "Enter", run: acceptCompletion },
          { key: "Escape", run: closeCompletion },
          { key: "ArrowDown", run: moveCompletionSelection(true) },
          { key: "ArrowUp", run: moveCompletionSelection(false) },
        ]),
      ),
    ];
  }

  /** Begins a line, indented. The text's first line starts at the column `margin`. */
  newLine(view: EditorView, margin = 0): boolean {
    const { state } = view;
    const { from, to } = state.selection.main;
    const { indentation } = this.bench.lisp.ask("cursor", {
      // The later lines stand under the first, so they are as far in as it is.
      before: state.sliceDoc(0, from).replaceAll("\n", `\n${" ".repeat(margin)}`),
      margin,
    });
    const blanks =
      indentation === null ? 0 : state.sliceDoc(to, state.doc.lineAt(to).to).search(/\S|$/);
    const insert = "\n" + " ".repeat(Math.max((indentation ?? 0) - margin, 0));
    const changes = { from, to: to + blanks, insert };
    view.dispatch({
      changes,
      selection: { anchor: from + insert.length },
      scrollIntoView: true,
      userEvent: "input",
    });
    return true;
  }

  /** How the call that the cursor is in is made. */
  usage(state: EditorState): string {
    const before = state.sliceDoc(0, state.selection.main.head);
    const { operators } = this.bench.lisp.ask("cursor", { before, margin: 0 });
    return operators.map((name) => this.bench.session.names.get(name)).find(Boolean) ?? "";
  }

  nameAtCursor(state: EditorState): string {
    const [from, to] = this.symbolAt(state, state.selection.main.head) ?? [0, 0];
    return state.sliceDoc(from, to);
  }

  private symbolAt(state: EditorState, offset: number): Token | undefined {
    const isName = (look: string): boolean => look === "symbol" || look === "operator";
    return state
      .field(this.tokens, false)
      ?.find(([from, to, look]) => from <= offset && offset <= to && isName(look));
  }

  private scan({ doc }: EditorState): Token[] {
    return doc.length > LONGEST_PROGRAM
      ? []
      : this.bench.lisp.ask("tokens", { text: doc.toString() });
  }

  private pair(state: EditorState): DecorationSet {
    const [tokens, cursor] = [state.field(this.tokens), state.selection.main.head];
    const token = tokens.find(([from, to, look]) =>
      look === "close" ? to === cursor : look === "open" && from === cursor,
    );
    const pair = token && token[3] !== null ? [token, tokens[token[3]]] : [];
    return Decoration.set(
      pair.map(([from, to]) => Decoration.mark({ class: "matched" }).range(from, to)),
      true,
    );
  }

  private candidates(state: EditorState): { from: number; words: string[] } {
    const { lisp, session, files } = this.bench;
    const before = state.sliceDoc(0, state.selection.main.head);
    return lisp.ask("complete", {
      before,
      names: [...session.names.keys()],
      files: files.names(),
      texts: this.texts(),
    });
  }

  private completions({ state, pos, explicit }: CompletionContext): CompletionResult | null {
    if (!explicit && (this.symbolAt(state, pos)?.[0] ?? pos) > pos - 2) return null;
    const { from, words } = this.candidates(state);
    const parameters = (word: string): string | undefined =>
      this.bench.session.names.get(word)?.slice(word.length + 1, -1);
    const longer = words.filter((word) => word.length > pos - from);
    return {
      from,
      options: longer.map((label) => ({ label, detail: parameters(label) })),
      filter: false,
    };
  }

  /** Takes the word that is picked, or the only one, or else lists them. */
  private complete(view: EditorView): boolean {
    if (completionStatus(view.state) === "active") {
      if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
      if (acceptCompletion(view)) return true;
    }
    const [{ from, words }, to] = [this.candidates(view.state), view.state.selection.main.head];
    if (words.every((word) => word.length === to - from)) return false;
    if (words.length > 1) return startCompletion(view);
    view.dispatch({
      changes: { from, to, insert: words[0] },
      selection: { anchor: from + words[0].length },
    });
    return true;
  }

  private documentation(state: EditorState, offset: number): Tooltip | null {
    const [pos, end] = this.symbolAt(state, offset) ?? [0, 0];
    const found = this.bench.lisp.ask("describe", {
      name: state.sliceDoc(pos, end),
      texts: this.texts(),
    });
    if (!found) return null;
    const dom =
      "html" in found
        ? referenceEntry(found.html)
        : html("div", { class: "entry" }, html("pre", {}, found.usage), html("p", {}, found.text));
    return { pos, end, create: () => ({ dom }) };
  }
}

function colours(tokens: Token[]): DecorationSet {
  const marks = new Map(
    [...COLOURED, "spare"].map((look) => [look, Decoration.mark({ class: look })]),
  );
  const colour = ([from, to, look, partner]: Token): Range<Decoration> | [] =>
    marks.get(look === "close" && partner === null ? "spare" : look)?.range(from, to) ?? [];
  return Decoration.set(tokens.flatMap(colour));
}
