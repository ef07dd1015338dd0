// The prompt, in the editor's terminal, and the links in its reports.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import {
  Range,
  type Terminal,
  type TerminalLink,
  type TerminalLinkContext,
  type TerminalLinkProvider,
  Uri,
  window,
} from "vscode";

/** Text that comes before the line editor is ready is shown twice. */
const START_UP_MS = 500;
const PLACE = /(?<=--> | at )((?:(?! at ).)+?):(\d+):(\d+)/g;

interface Place extends TerminalLink {
  file: Uri;
  selection: Range;
}

export class Prompt implements TerminalLinkProvider<Place> {
  /** Where the Lisp that is running was started. */
  folder = "";
  private terminal: Terminal | undefined;

  constructor(private binary: string) {}

  /** Starts a Lisp in `folder`, unless one is running. */
  async show(folder: string, takesFocus: boolean): Promise<Terminal> {
    const running = this.terminal?.exitStatus ? undefined : this.terminal;
    const terminal =
      running ??
      window.createTerminal({
        name: "courselisp",
        shellPath: this.binary,
        cwd: folder,
        isTransient: true,
        // The Python extension types its activation command into each terminal that starts shown.
        hideFromUser: true,
      });
    this.terminal = terminal;
    terminal.show(!takesFocus);
    if (!running) {
      this.folder = folder;
      await terminal.processId.then(() => setTimeout(START_UP_MS));
    }
    return terminal;
  }

  /** As a paste, so that the line editor neither indents nor completes it. */
  type(text: string): void {
    const isBracketed = process.platform !== "win32";
    this.terminal?.sendText(
      isBracketed && /[\n\t]/.test(text) ? `\x1b[200~${text}\x1b[201~` : text,
    );
  }

  dispose(): void {
    this.terminal?.dispose();
    this.terminal = undefined;
  }

  provideTerminalLinks({ line, terminal }: TerminalLinkContext): Place[] {
    if (terminal !== this.terminal) return [];
    const places = [...line.matchAll(PLACE)].map(
      ({ index, 0: text, 1: name, 2: row, 3: column }) => ({
        startIndex: index,
        length: text.length,
        file: Uri.file(resolve(this.folder, name)),
        selection: new Range(+row - 1, +column - 1, +row - 1, +column - 1),
      }),
    );
    return places.filter(({ file }) => existsSync(file.fsPath));
  }

  async handleTerminalLink({ file, selection }: Place): Promise<void> {
    await window.showTextDocument(file, { selection });
  }
}
