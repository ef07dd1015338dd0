// Between the interpreter's lines and columns, and CodeMirror's offsets.

import type { Text } from "@codemirror/state";

import type { Point } from "../interpreter/messages";

/** A point beyond the text, which may have changed since, is taken to be at its end. */
export function offsetOf(text: Text, { line, column }: Point): number {
  if (line > text.lines) return text.length;
  const found = text.line(Math.max(line, 1));
  return found.from + [...found.text].slice(0, column - 1).join("").length;
}

export function pointAt(text: Text, offset: number): Point {
  const line = text.lineAt(offset);
  return { line: line.number, column: [...text.sliceString(line.from, offset)].length + 1 };
}
