// The list of files, and what can be done to the open one.

import { button, byId, html, onClick, reveal } from "../dom";
import type { Editor } from "../editing/editor";
import { BUNDLED, type Workbench } from "../workbench";
import { askForName, offerUndo, showVersions } from "./dialogs";
import type { Keeping } from "./keeping";
import { download } from "./transfer";

export class FileList {
  /** What is listed, so that the list is drawn again only when it changes. */
  private drawn = "";

  constructor(
    private bench: Workbench,
    private editor: Editor,
    keeping: Keeping,
  ) {
    const { files } = bench;
    files.changed.listen(() => this.draw());
    editor.opened.listen((name) => {
      this.draw();
      for (const id of ["rename", "show-versions", "delete"])
        byId(id).hidden = name.startsWith(BUNDLED);
      byId("file-menu-button").hidden = !name;
    });
    const contents = () => editor.read(editor.name) ?? "";
    const plainName = (): string => editor.name.replace(BUNDLED, "");
    onClick("new-file", () => askForName("New file", "", files, (name) => this.create(name, "")));
    onClick("copy", () =>
      askForName("Make a copy", plainName(), files, (name) => this.create(name, contents())),
    );
    onClick("rename", () =>
      askForName("Rename", editor.name, files, (name) => this.rename(name), editor.name),
    );
    onClick("download", () => {
      download(plainName(), contents());
      keeping.noteDownload([editor.name]);
    });
    onClick("show-versions", () => this.showVersions(editor.name));
    onClick("delete", () => this.delete());
    onClick("file-menu", () => byId("file-menu").hidePopover());
  }

  private create(name: string, contents: string | Uint8Array<ArrayBuffer>): void {
    this.bench.files.change([[name, contents]], "created");
    this.editor.open(name);
    this.editor.focus();
  }

  private rename(name: string): void {
    const [{ files }, old] = [this.bench, this.editor.name];
    if (name === old) return;
    offerUndo(files, `Renamed ${old} to ${name}.`, files.rename(old, name), () =>
      this.editor.open(old),
    );
  }

  private delete(): void {
    const [{ files }, { name }] = [this.bench, this.editor];
    const undoing = files.change([[name, null]], "deleted");
    offerUndo(files, `Deleted ${name}.`, undoing, () => this.editor.open(name));
  }

  private showVersions(name: string): void {
    showVersions(name, this.bench.files, (chosen) => this.editor.open(chosen));
  }

  private draw(): void {
    const { files, edition } = this.bench;
    const [listed, deleted] = [files.names(), files.deletedNames()];
    const item = (label: string, name: string, action: () => void): HTMLElement => {
      const element = button(label, action);
      element.value = name;
      return html("li", {}, element);
    };
    const opener = (label: string, name = label): HTMLElement =>
      item(label, name, () => {
        this.editor.open(name);
        reveal(byId(byId("editor").hidden ? "viewer" : "editor"));
      });
    if (this.drawn !== JSON.stringify([listed, deleted])) {
      this.drawn = JSON.stringify([listed, deleted]);
      const supplied = edition.course.filter((file) => file.isUsed && !listed.includes(file.name));
      byId("course").hidden = supplied.length === 0;
      byId("own-files").replaceChildren(...listed.map((name) => opener(name)));
      byId("course-files").replaceChildren(
        ...supplied.map(({ name }) => opener(name, BUNDLED + name)),
      );
      byId("deleted-files").replaceChildren(
        ...deleted.map((name) => item(name, "", () => this.showVersions(name))),
      );
      byId("deleted").hidden = deleted.length === 0;
    }
    for (const element of byId("files").querySelectorAll<HTMLButtonElement>("li button")) {
      element.ariaCurrent = `${element.value !== "" && element.value === this.editor.name}`;
    }
  }
}
