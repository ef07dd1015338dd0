// Asking for a file's name, choosing among its earlier versions, and offering to undo a change.

import { announce, byId, setOptions } from "../dom";
import type { Contents } from "../interpreter/messages";
import type { Changes } from "../interpreter/protocol";
import type { Files } from "./files";
import type { Cause } from "./storage";

const CAUSES: Record<Cause, string> = {
  typed: "typed",
  created: "created",
  added: "added from your device",
  written: "written by a program",
  renamed: "renamed",
  deleted: "deleted",
  restored: "restored",
  folder: "changed in your folder",
};

/** A name with no extension gets `.lisp`. */
const completed = (typed: string): string =>
  typed.trim().normalize() + (/\.[^/]+$/.test(typed.trim()) ? "" : ".lisp");

/** The offer ends when one of the files changes again, since undoing would then discard that. */
export function offerUndo(
  files: Files,
  text: string,
  undoing: Changes,
  undone = (): void => {},
): void {
  const stopListening = files.changed.listen((names) => {
    if (undoing.some(([name]) => names.includes(name))) message.remove();
    if (!message.isConnected) stopListening();
  });
  const message = announce(text, () => {
    files.change(undoing, "restored");
    undone();
  });
}

/** A file that is being `renamed` may take the place of a starter that has no work in it. */
function objection(name: string, files: Files, renamed?: string): string {
  const isInTheWay = (other: string): boolean =>
    renamed === undefined || (other !== renamed && (other !== name || files.isWork(other)));
  const taken = files
    .names()
    .filter(isInTheWay)
    .map((other) => other.toLowerCase());
  const lowerCase = name.toLowerCase();
  if (/[\\:*?"<>|]/.test(name)) return 'A name cannot have any of \\ : * ? " < > | in it.';
  if (name.split("/").some((part) => !part || part.startsWith(".")))
    return "A name cannot start with a dot or a slash.";
  const clashes = (other: string): boolean =>
    other === lowerCase || other.startsWith(`${lowerCase}/`) || lowerCase.startsWith(`${other}/`);
  return taken.some(clashes) ? `The name ${name} is taken.` : "";
}

export function askForName(
  title: string,
  suggestion: string,
  files: Files,
  take: (name: string) => void,
  renamed?: string,
): void {
  const [dialog, input] = [byId<HTMLDialogElement>("naming"), byId<HTMLInputElement>("new-name")];
  byId("naming-title").textContent = title;
  input.value = suggestion;
  const judge = (): void =>
    input.setCustomValidity(objection(completed(input.value), files, renamed));
  input.oninput = judge;
  judge();
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue && take(completed(input.value));
  byId("cancel-naming").onclick = () => dialog.close();
  dialog.showModal();
  input.select();
}

export function showVersions(name: string, files: Files, open: (name: string) => void): void {
  const [dialog, list] = [byId<HTMLDialogElement>("versions"), byId<HTMLSelectElement>("version")];
  const versions = files
    .lineage(name)
    .flatMap(({ time, cause, contents }): [string, Contents][] =>
      contents === null ? [] : [[`${new Date(time).toLocaleString()}, ${CAUSES[cause]}`, contents]],
    );
  versions.reverse();
  const starter = files.starters.get(name);
  if (starter !== undefined) versions.push(["The starter", starter]);
  byId("versions-title").textContent = `Versions of ${name}`;
  setOptions(
    list,
    versions.map(([label], index) => [`${index}`, label]),
    "0",
  );
  const chosen = (): Contents => versions[list.selectedIndex][1];
  const preview = (): void => {
    const contents = chosen();
    byId("version-text").textContent =
      typeof contents === "string" ? contents.slice(0, 100_000) : "It is not text.";
  };
  list.onchange = preview;
  preview();
  dialog.returnValue = "";
  dialog.onclose = () => {
    if (!dialog.returnValue) return;
    const undoing = files.change([[name, chosen()]], "restored");
    open(name);
    offerUndo(files, `Restored ${name}.`, undoing);
  };
  dialog.showModal();
}
