// The programs of tests/cases, in the WebAssembly build, each typed at a prompt of its own.

import { expect, test } from "@playwright/test";
import { existsSync, readdirSync, readFileSync } from "node:fs";

import { Machine } from "../../src/frontends/web/page/interpreter/machine";
import type { Finding } from "../../src/frontends/web/page/interpreter/messages";
import type { Event } from "../../src/frontends/web/page/interpreter/protocol";
import { project } from "./workspace";

const module = WebAssembly.compile(readFileSync(project("target/web/courselisp.wasm")));
const solutions = ["q1.lisp", "q2.lisp", "hanoi.lisp", "c4-array.lisp"].map(
  (name): [string, string] => [`lisp/${name}`, readFileSync(project(`lisp/${name}`), "utf8")],
);

/** Gives an interpreter some messages, and returns the events until it has used them all. */
async function converse(messages: object[], isLast: (event: Event) => boolean) {
  const events: Event[] = [];
  let finish: () => void;
  const finished = new Promise<void>((resolve) => (finish = resolve));
  const machine = await Machine.start(await module, (batch) => {
    events.push(...batch);
    if (batch.some(isLast)) finish();
  });
  messages.forEach((message) => machine.tell(message));
  await Promise.race([finished, machine.serve()]);
  return events;
}

async function run(name: string, program: Buffer, input: string, usesSolutions: boolean) {
  // As in a script: the output is no terminal, and warnings are kept apart from it.
  const line = `(let* ((*load-verbose* nil) (*error-output* (make-broadcast-stream))
    (*standard-output* (make-broadcast-stream *standard-output*))
    (*trace-output* *standard-output*)
    (*standard-input* (open "../input"))
    (*query-io* (make-two-way-stream *standard-input* *standard-output*)))
    (format t "~%START~%") (load "${name}") (fresh-line) (exit))`.replaceAll("\n", "");
  const changes = [
    [name, new Uint8Array(program)],
    ["input", input],
    ...(usesSolutions ? solutions : []),
  ];
  const isLast = ([kind]: Event) => ["answer", "report", "panic"].includes(kind);
  const events = await converse([{ prompt: {} }, { line, changes }], isLast);
  const text = (isError: boolean) =>
    events
      .map((each) => (each[0] === "output" && each[1].isError === isError ? each[1].text : ""))
      .join("");
  const report = events.find((each) => each[0] === "report")?.[1].text ?? "";
  // A game tells the terminal whose heuristic plays, which is no part of a script's output.
  // After an unfinished line, such as that of a PRINT, the notice begins with a newline too.
  const output = text(false).replace(/((?<= )\n|^)The machine plays with .*\n/gm, "");
  return { output: output.replace(/^.*?START\n/s, ""), report, warnings: text(true) };
}

/** The rules of tests/cases/main.rs. */
function meets(report: string, name: string, want: string): boolean {
  if (/^line \d+$/.test(want)) return report.split(`${name}:`)[1]?.startsWith(`${want.slice(5)}:`);
  if (want.startsWith("not ")) return !meets(report, name, want.slice(4));
  const prose = report.split("\n").filter((line) => !line.includes(" | "));
  const flags = /^\(\?(\w+)\)/.exec(want);
  return new RegExp(want.slice(flags?.[0].length), `i${flags?.[1] ?? ""}`).test(
    prose.join("\n").replaceAll(name, ""),
  );
}

async function check(name: string, program: Buffer) {
  const request = { check: { files: [[name, new Uint8Array(program)]], file: name } };
  const [[, answer]] = await converse([request], () => true);
  const describe = ({ severity, span, message, kind, hint }: Finding) =>
    `${severity}: ${message} [${kind}]\n${name}:${span?.start.line}:\nHint: ${hint}\n`;
  return (answer as { check: Finding[] }).check.map(describe).join("");
}

const folders = readdirSync(project("tests/cases"), { withFileTypes: true }).filter((entry) =>
  entry.isDirectory(),
);
for (const folder of [...folders.map(({ name }) => `tests/cases/${name}`), "benches/programs"]) {
  for (const name of readdirSync(project(folder)).filter((each) => each.endsWith(".lisp"))) {
    const title = `${folder.replace(/.*\//, "")}/${name.slice(0, -5)}`;
    const companion = (extension: string) => {
      const path = project(`${folder}/${name.slice(0, -4)}${extension}`);
      return existsSync(path) ? readFileSync(path, "utf8") : null;
    };
    test(title, async () => {
      const program = readFileSync(project(`${folder}/${name}`));
      const [expected, wants, lints] = ["out", "want", "lint"].map(companion);
      const unmet = (report: string, lines: string) =>
        lines.split("\n").filter((want) => want && !meets(report, name, want));
      if (lints !== null) {
        const findings = await check(name, program);
        return expect([unmet(findings, lints), findings === ""]).toEqual([[], lints === ""]);
      }
      const needsSolutions = title.startsWith("coursework/");
      const typed = companion("in") ?? "";
      const { output, report, warnings } = await run(name, program, typed, needsSolutions);
      if (expected !== null) expect(report + output).toBe(expected);
      else
        expect([unmet(warnings + report, wants ?? ""), report], report).toEqual([
          [],
          expect.stringContaining("*** - "),
        ]);
    });
  }
}
