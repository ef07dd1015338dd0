// Reports of the marking, with the lines of their diffs labelled.

import { html } from "../dom";
import type { Editor } from "../editing/editor";
import { withLinks } from "../prompt/reports";

/** How a line of a diff starts, and whose it is. */
const SIDES: Record<string, string | undefined> = { "- ": "expected", "+ ": "yours" };

export function drawDifference(text: string, editor: Editor): HTMLElement {
  const lines = text.trimEnd().split("\n");
  const drawLine = (line: string, index: number): HTMLElement => {
    const side = SIDES[line.slice(0, 2)];
    if (!side) return html("span", {}, ...withLinks(`${line}\n`, editor));
    const isFirst = SIDES[lines[index - 1]?.slice(0, 2)] !== side;
    const label = isFirst && html("b", {}, `${side} `);
    return html("span", { class: side }, label, ...withLinks(`${line.slice(2)}\n`, editor));
  };
  return html("pre", { class: "difference" }, ...lines.map(drawLine));
}

export function drawLoading(report: string, editor: Editor): HTMLElement[] {
  return report
    ? [html("p", { class: "note" }, "Loading went wrong:"), drawDifference(report, editor)]
    : [];
}
