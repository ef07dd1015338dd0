// Starts the page, and joins its parts.

import { byId, messageOf, onClick, reveal } from "./dom";
import { Editor } from "./editing/editor";
import { Viewer } from "./editing/viewer";
import { offerEarlierWork } from "./files/earlier";
import { Keeping } from "./files/keeping";
import { FileList } from "./files/list";
import { Transfer } from "./files/transfer";
import { ELSEWHERE } from "./interpreter/session";
import { setUpDivider, setUpTheme, showCourse } from "./layout";
import { Game } from "./panes/game";
import { Checker } from "./panes/marks";
import { Rater } from "./panes/rating";
import { Reference } from "./panes/reference";
import { Tabs } from "./panes/tabs";
import { Prompt } from "./prompt/prompt";
import { openWorkbench, readEdition } from "./workbench";

function warn(text: string): void {
  byId("warning-text").textContent = text;
  byId("warning").hidden = false;
}

/** The second click of a double-click does nothing, except where going on quickly is the point. */
function ignoreSecondClick(event: MouseEvent): void {
  const pressed = event.target instanceof Element && event.target.closest("button");
  if (pressed && event.detail > 1 && !pressed.closest("#steps, dialog")) event.stopPropagation();
}

function obeyKey(event: KeyboardEvent, editor: Editor, prompt: Prompt): void {
  const isInConsole = byId("console").contains(document.activeElement);
  if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
  if (event.key === "F1") (isInConsole ? prompt : editor).askAbout();
  else if (event.key === "F2") (isInConsole ? editor : prompt).focus();
  else if (event.key === "F9") byId("check").click();
  else if (event.key.toLowerCase() === "s" && (event.ctrlKey || event.metaKey) && !event.altKey)
    editor.load();
  else return;
  event.preventDefault();
}

async function start(): Promise<void> {
  const edition = readEdition();
  showCourse(edition);
  const bench = await openWorkbench(edition, (reason) =>
    warn(`Your work is not being saved. ${reason} Download it before you leave.`),
  );
  const { files, settings } = bench;
  const [viewer, tabs] = [new Viewer(files), new Tabs()];
  const editor = new Editor(bench, viewer);
  const prompt = new Prompt(bench, editor);
  const reference = new Reference(bench, tabs);
  const keeping = new Keeping(bench);
  new FileList(bench, editor, keeping);
  new Transfer(bench, keeping, (name) => editor.open(name));
  new Game(bench, tabs, viewer, editor);
  new Checker(bench, editor, tabs);
  new Rater(bench, tabs, viewer, editor);
  setUpTheme(settings, () => viewer.redraw());
  setUpDivider(settings);

  const last = settings.get("file") ?? "";
  const first =
    edition.checks[0]?.submitted.find((name) => files.read(name) !== null) ??
    files.names()[0] ??
    "";
  editor.open(editor.read(last) === null ? first : last);
  editor.opened.listen((name) => name !== settings.get("file") && settings.set("file", name));
  for (const asker of [editor, prompt]) asker.askedAbout.listen((name) => reference.lookUp(name));
  onClick("start-write", () => {
    editor.open(files.read(first) === null ? editor.name : first);
    editor.focus();
    reveal(byId("editor"));
  });
  addEventListener("keydown", (event) => obeyKey(event, editor, prompt));
  addEventListener("click", ignoreSecondClick, { capture: true });
  // On a phone, the focus would bring up the keyboard.
  if (matchMedia("(pointer: fine) and (min-width: 56rem)").matches) prompt.focus();
  await offerEarlierWork(bench);
}

// The page's first script has shown a browser that is too old why nothing happens.
if (byId("too-old").hidden)
  start().catch((error: unknown) => {
    warn(`courselisp cannot start here. ${ELSEWHERE} The cause: ${messageOf(error)}`);
    byId("rescue").hidden = true;
  });
