// What `check` finds, underlined in the editor and listed below it.

import { type Diagnostic, forEachDiagnostic, linter, lintGutter } from "@codemirror/lint";
import type { Extension, Text } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

import { button, byId, html, messageOf } from "../dom";
import type { Finding } from "../interpreter/messages";
import { Helper } from "../interpreter/remote";
import type { Workbench } from "../workbench";
import { offsetOf } from "./places";

const TYPING_PAUSE_MS = 400;
const MOST_LISTED = 50;

export class Findings {
  private checker: Helper;

  constructor(private bench: Workbench) {
    this.checker = new Helper(bench.module);
  }

  extension(file: () => string): Extension {
    return [
      linter((view) => this.check(file(), view.state.doc), { delay: TYPING_PAUSE_MS }),
      lintGutter(),
    ];
  }

  /** The list serves those who cannot hover. */
  list(view: EditorView): void {
    const items: HTMLElement[] = [];
    forEachDiagnostic(view.state, ({ severity, message, actions = [] }, from, to) => {
      if (items.length >= MOST_LISTED) return;
      const place = button(`Line ${view.state.doc.lineAt(from).number}`, () => {
        view.dispatch({
          selection: { anchor: from },
          effects: EditorView.scrollIntoView(from, { y: "center" }),
        });
        view.focus();
      });
      const mends = actions.map((action) =>
        button(action.name, () => action.apply(view, from, to)),
      );
      items.push(
        html(
          "li",
          { class: severity },
          place,
          html("span", {}, `${severity}: ${message}`),
          ...mends,
        ),
      );
    });
    byId("findings").replaceChildren(...items);
  }

  private async check(file: string, text: Text): Promise<Diagnostic[]> {
    try {
      const files = this.bench.files.programs();
      return (await this.checker.ask("check", { files, file })).map((found) =>
        diagnostic(found, text),
      );
    } catch (error) {
      return [
        {
          from: 0,
          to: 0,
          severity: "warning",
          message: `The check could not finish: ${messageOf(error)}`,
        },
      ];
    }
  }
}

function diagnostic({ severity, message, hint, span, mend }: Finding, text: Text): Diagnostic {
  const from = span ? offsetOf(text, span.start) : 0;
  // A whole definition underlined would hide everything else.
  const to = span ? Math.min(offsetOf(text, span.end), text.lineAt(from).to) : 0;
  const apply = (view: EditorView): void => {
    // A mend replaces whole lines, so it holds only for the text that was checked.
    if (!view.state.doc.eq(text)) return;
    const changes = mend.map(({ numbers, lines }) => ({
      from: text.line(numbers.start).from,
      to: text.line(Math.min(numbers.end, text.lines)).to,
      insert: lines.join("\n"),
    }));
    view.dispatch({ changes });
    view.focus();
  };
  return {
    ...{ from, to, severity: severity === "Error" ? "error" : "warning" },
    message: hint ? `${message}\nHint: ${hint}` : message,
    actions: mend.length > 0 ? [{ name: "Mend", apply }] : [],
  };
}
