// Files on their way in, by the picker or a drop, and on their way out.

import { announce, ask, byId, countOf, html, messageOf, onClick } from "../dom";
import type { Contents } from "../interpreter/messages";
import type { Folder } from "../interpreter/protocol";
import { Helper } from "../interpreter/remote";
import type { Workbench } from "../workbench";
import { offerUndo } from "./dialogs";
import { areSame, isLisp } from "./files";
import type { Keeping } from "./keeping";

const LARGEST_UPLOAD = 32 << 20;

export function download(name: string, contents: Contents): void {
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  html("a", { href, download: name.replace(/.*\//, "") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export class Transfer {
  private packer: Helper;

  constructor(
    private bench: Workbench,
    private keeping: Keeping,
    private open: (name: string) => void,
  ) {
    this.packer = new Helper(bench.module);
    const picker = byId<HTMLInputElement>("picker");
    picker.onchange = () =>
      void this.add([...(picker.files ?? [])]).finally(() => (picker.value = ""));
    onClick("add-files", () => picker.click());
    for (const id of ["download-zip", "rescue", "keep-safe"]) onClick(id, () => this.downloadZip());
    // Before the editor, which would paste a dropped file into the open one.
    for (const type of ["dragover", "drop"] as const)
      addEventListener(type, (event) => this.drag(event), { capture: true });
  }

  private drag(event: DragEvent): void {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") void this.add([...event.dataTransfer.files]);
  }

  private async add(uploads: File[]): Promise<void> {
    const { files } = this.bench;
    const [added, remarks] = [new Map<string, Contents>(), [] as string[]];
    for (const upload of uploads) {
      const unpacked = await this.unpack(upload).catch((error: unknown) => ({
        files: [],
        refusals: [`${upload.name}: ${messageOf(error)}`],
      }));
      remarks.push(...unpacked.refusals.map((refusal) => `Left out ${refusal}.`));
      for (const [path, contents] of unpacked.files) {
        const name = await this.nameFor(path, contents, added, upload.name);
        if (name === "") return void announce("Nothing was added.");
        if (name !== null) added.set(name, contents);
      }
    }
    const replaced = [...added.keys()].filter((name) => files.isWork(name));
    const notText = [...added].filter(
      ([name, contents]) => isLisp(name) && typeof contents !== "string",
    );
    const sentences = [
      `Added ${countOf(added.size, "file")}.`,
      ...(replaced.length > 0 ? [`Replaced ${replaced.join(", ")}.`] : []),
      ...notText.map(([name]) => `${name} is not plain text, so it cannot be loaded.`),
      ...remarks,
    ];
    const [names, undoing] = [[...added.keys()], files.change([...added], "added")];
    if (names.length === 0) return void announce(sentences.join(" "));
    this.open(names.find(isLisp) ?? names[0]);
    offerUndo(files, sentences.join(" "), undoing);
  }

  /** The name to add a file under. It is null to leave it out, and empty to add nothing at all. */
  private async nameFor(
    path: string,
    contents: Contents,
    added: Map<string, Contents>,
    upload: string,
  ): Promise<string | null> {
    const { files } = this.bench;
    const earlier = [...added.keys()].find((other) => other.toLowerCase() === path.toLowerCase());
    const name = earlier ?? files.spelling(path);
    const present = added.get(name) ?? files.read(name);
    const isStarter = areSame(contents, files.starters.get(name) ?? null);
    if (areSame(contents, present) || (isStarter && present !== null)) return null;
    if (earlier === undefined && !files.isWork(name)) return name;
    const source = upload === path ? "The one that you are adding" : `The one in ${upload}`;
    const rival = earlier === undefined ? "yours" : "another that you are adding";
    const text = html("p", {}, `${source} differs from ${rival}.`);
    const answer = await ask(
      `There is already a ${name}`,
      [text],
      ["Keep both", "Replace it", "Leave this one out"],
    );
    if (answer !== "Keep both") return { "Replace it": name, "": "" }[answer] ?? null;
    const copy = (number: number): string => name.replace(/(\.[^./]*)?$/, ` (${number})$1`);
    let number = 2;
    while (added.has(copy(number)) || files.read(copy(number)) !== null) number++;
    return copy(number);
  }

  private async unpack(upload: File): Promise<{ files: Folder; refusals: string[] }> {
    if (upload.size > LARGEST_UPLOAD)
      throw new Error(`it is larger than ${LARGEST_UPLOAD >> 20} MB`);
    const bytes = await upload.arrayBuffer().catch(() => {
      throw new Error("it cannot be read; if it is a folder, zip it first");
    });
    return this.packer.ask("unpack", { name: upload.name, contents: new Uint8Array(bytes) });
  }

  private async downloadZip(): Promise<void> {
    try {
      const { files, edition } = this.bench;
      const [names, times] = [files.names(), files.names().map((name) => files.time(name))];
      const stem = edition.title?.replace(/[^\p{L}\p{N}]+/gu, "-") ?? "coursework";
      download(`${stem}.zip`, await this.packer.ask("zip", { files: files.all() }));
      this.keeping.noteDownload(names.filter((name, index) => files.time(name) === times[index]));
    } catch (error) {
      announce(`The zip could not be made: ${messageOf(error)}.`);
    }
  }
}
