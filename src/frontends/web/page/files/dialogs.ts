// Asking for a file's name, and choosing among its earlier versions.

import { announce, byId, setOptions } from "../dom";
import type { Contents } from "../interpreter/protocol";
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
};

/** A name with no extension gets `.lisp`. */
const completed = (typed: string): string =>
  typed.trim().normalize() + (/\.[^/]+$/.test(typed.trim()) ? "" : ".lisp");

function objection(name: string, files: Files): string {
  const [own, taken] = [name.toLowerCase(), files.names().map((other) => other.toLowerCase())];
  if (/[\\:*?"<>|]/.test(name)) return 'A name cannot have any of \\ : * ? " < > | in it.';
  if (name.split("/").some((part) => !part || part.startsWith(".")))
    return "A name cannot start with a dot or a slash.";
  const clashes = (other: string): boolean =>
    other === own || other.startsWith(`${own}/`) || own.startsWith(`${other}/`);
  return taken.some(clashes) ? `The name ${name} is taken.` : "";
}

export function askForName(
  title: string,
  suggestion: string,
  files: Files,
  take: (name: string) => void,
): void {
  const [dialog, input] = [byId<HTMLDialogElement>("naming"), byId<HTMLInputElement>("new-name")];
  byId("naming-title").textContent = title;
  input.value = suggestion;
  const judge = (): void => input.setCustomValidity(objection(completed(input.value), files));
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
    .history(name)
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
    announce(`Restored ${name}.`, () => files.change(undoing, "restored"));
  };
  dialog.showModal();
}
