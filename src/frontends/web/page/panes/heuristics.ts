// Which of the student's files are heuristics.

import { loadForm, type Workbench } from "../workbench";

export function heuristics({ files, lisp }: Workbench): string[] {
  const definesStatic = ([, text]: [string, string]): boolean =>
    lisp.ask("definitions", { text }).includes("static");
  const names = files
    .programs()
    .filter(definesStatic)
    .map(([name]) => name);
  return names.sort((a, b) => Number(b === "q1.lisp") - Number(a === "q1.lisp"));
}

/** Those, with `q1.lisp` even before it has its `static`. */
export function candidates(bench: Workbench): string[] {
  return [
    ...new Set([...heuristics(bench), ...bench.files.names().filter((name) => name === "q1.lisp")]),
  ];
}

/** The forms that make a heuristic ready to play. */
export function setUp(file: string, { files }: Workbench): string {
  return `(load 'minimax) (load 'connect-4) ${loadForm(file, files)}`;
}
