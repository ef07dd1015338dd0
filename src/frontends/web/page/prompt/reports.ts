// The interpreter's reports, with each place as a link and each call opening to its variables.

import { html } from "../dom";
import type { Editor } from "../editing/editor";
import type { Report } from "../interpreter/protocol";

/** What follows `-->` or `at`. */
const PLACE = /(?<=--> | at )((?:(?! at ).)+?):(\d+):(\d+)/g;

export function drawReport({ text, calls }: Report, editor: Editor): HTMLElement {
  const waiting = [...calls];
  const drawLine = (line: string, index: number): HTMLElement => {
    const contents = withLinks(`${line}\n`, editor);
    if (waiting[0]?.line !== line)
      return html("div", { class: index === 0 ? "headline" : "" }, ...contents);
    const [{ variables }] = waiting.splice(0, 1);
    return drawCall(contents, variables.map(({ name, value }) => `${name} = ${value}\n`).join(""));
  };
  const look = text.startsWith("***") ? "report" : "report mild";
  return html("div", { class: look }, ...text.trimEnd().split("\n").map(drawLine));
}

/** Not `details`, whose summary may hold no link. */
function drawCall([call, ...place]: (string | HTMLElement)[], variables: string): HTMLElement {
  const [, words, rest] = /^ *(.*?)((?: at )?\n?)$/s.exec(String(call)) ?? [];
  const opener = html("button", { type: "button", class: "call", "aria-expanded": "false" }, words);
  const body = html(
    "div",
    { class: "variables", hidden: "" },
    variables || "It has no variables.\n",
  );
  opener.onclick = () => {
    opener.ariaExpanded = `${body.hidden}`;
    body.hidden = !body.hidden;
  };
  return html("div", {}, opener, rest, ...place, body);
}

export function withLinks(text: string, editor: Editor): (string | HTMLElement)[] {
  const parts: (string | HTMLElement)[] = [];
  let done = 0;
  for (const { 0: place, 1: source, 2: line, 3: column, index } of text.matchAll(PLACE)) {
    const name = source.replace(/^\.?\//, "");
    if (typeof editor.read(name) !== "string") continue;
    const link = html("a", { href: "#editor" }, place);
    link.onclick = (event) => {
      event.preventDefault();
      editor.goTo(name, { line: Number(line), column: Number(column) });
    };
    parts.push(text.slice(done, index), link);
    done = index + place.length;
  }
  return [...parts, text.slice(done)];
}
