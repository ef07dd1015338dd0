// Starts the page, and joins its parts.

import { byId, messageOf, onClick } from "./dom";
import { Editor } from "./editing/editor";
import { Viewer } from "./editing/viewer";
import { FileList } from "./files/list";
import { Transfer } from "./files/transfer";
import { setUpDivider, setUpTheme } from "./layout";
import { Game } from "./panes/game";
import { Checker } from "./panes/marks";
import { Rater } from "./panes/rating";
import { Reference } from "./panes/reference";
import { Tabs } from "./panes/tabs";
import { Prompt } from "./prompt/prompt";
import { openWorkbench, type Workbench } from "./workbench";

function warn(text: string): void {
  byId("warning-text").textContent = text;
  byId("warning").hidden = false;
}

function guardWork({ files, storage }: Workbench): void {
  addEventListener(
    "beforeunload",
    (event) => storage.hasFailed && files.hasWork && event.preventDefault(),
  );
  // Otherwise the browser may clear the storage when its disk is short.
  let hasAsked = false;
  files.changed.listen(() => {
    if (!hasAsked) void navigator.storage?.persist().catch(() => {});
    hasAsked = true;
  });
}

async function start(): Promise<void> {
  const bench = await openWorkbench((reason) =>
    warn(`Your work is not being saved. ${reason} Download it before you leave.`),
  );
  const [viewer, tabs] = [new Viewer(), new Tabs()];
  const editor = new Editor(bench, viewer);
  const prompt = new Prompt(bench, editor);
  const reference = new Reference(bench, tabs);
  new FileList(bench, editor);
  new Transfer(bench, (name) => editor.open(name));
  new Game(bench, tabs, viewer);
  new Checker(bench, editor, tabs);
  new Rater(bench, tabs, viewer);
  setUpTheme(bench);
  setUpDivider(bench);
  guardWork(bench);

  const [last, names] = [bench.setting("file") ?? "", bench.files.names()];
  editor.open(editor.read(last) === null ? (names[0] ?? "") : last);
  editor.opened.listen((name) => name !== bench.setting("file") && bench.set("file", name));
  editor.askedAbout.listen((name) => reference.lookUp(name));
  onClick("start-write", () => {
    editor.open(bench.files.names().includes("q1.lisp") ? "q1.lisp" : editor.name);
    editor.focus();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "F2") return;
    (byId("console").contains(document.activeElement) ? editor : prompt).focus();
  });
  // On a phone, the focus would bring up the keyboard.
  if (matchMedia("(pointer: fine) and (min-width: 56rem)").matches) prompt.focus();
}

start().catch((error: unknown) => {
  warn(`courselisp cannot start in this browser: ${messageOf(error)}`);
  byId("rescue").hidden = true;
});
