// The list of files, and what can be done to the open one.

import { announce, button, byId, html, onClick } from "../dom";
import type { Editor } from "../editing/editor";
import { BUNDLED, type Workbench } from "../workbench";
import { askForName, showVersions } from "./dialogs";
import { download } from "./transfer";

export class FileList {
  /** What is listed, so that the list is drawn again only when it changes. */
  private drawn = "";

  constructor(
    private bench: Workbench,
    private editor: Editor,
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
    onClick("rename", () => askForName("Rename", editor.name, files, (name) => this.rename(name)));
    onClick("download", () => download(plainName(), contents()));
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
    const undoing = files.change(
      [
        [name, files.read(old)],
        [old, null],
      ],
      "renamed",
    );
    this.editor.open(name);
    announce(`Renamed ${old} to ${name}.`, () => {
      files.change(undoing, "restored");
      this.editor.open(old);
    });
  }

  private delete(): void {
    const [{ files }, { name }] = [this.bench, this.editor];
    const undoing = files.change([[name, null]], "deleted");
    announce(`Deleted ${name}.`, () => {
      files.change(undoing, "restored");
      this.editor.open(name);
    });
  }

  private showVersions(name: string): void {
    showVersions(name, this.bench.files, (own) => this.editor.open(own));
  }

  private draw(): void {
    const { files, edition } = this.bench;
    const [own, deleted] = [files.names(), files.deletedNames()];
    const item = (label: string, name: string, action: () => void): HTMLElement => {
      const element = button(label, action);
      element.value = name;
      return html("li", {}, element);
    };
    const opener = (label: string, name = label): HTMLElement =>
      item(label, name, () => this.editor.open(name));
    if (this.drawn !== JSON.stringify([own, deleted])) {
      this.drawn = JSON.stringify([own, deleted]);
      const supplied = edition.course.filter((file) => !own.includes(file.name));
      byId("own-files").replaceChildren(...own.map((name) => opener(name)));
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
