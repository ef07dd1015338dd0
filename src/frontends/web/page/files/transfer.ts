// Files on their way in, by the picker or a drop, and on their way out.

import { announce, byId, countOf, html, messageOf, onClick } from "../dom";
import type { Contents, Folder } from "../interpreter/protocol";
import { Helper } from "../interpreter/remote";
import type { Workbench } from "../workbench";
import { isLisp } from "./files";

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
    private open: (name: string) => void,
  ) {
    this.packer = new Helper(bench.module);
    const picker = byId<HTMLInputElement>("picker");
    picker.onchange = () =>
      void this.add([...(picker.files ?? [])]).finally(() => (picker.value = ""));
    onClick("add-files", () => picker.click());
    onClick("download-zip", () => this.downloadZip());
    onClick("rescue", () => this.downloadZip());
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
    const [added, refusals] = [new Map<string, Contents>(), [] as string[]];
    for (const upload of uploads) {
      try {
        const unpacked = await this.unpack(upload);
        for (const [name, contents] of unpacked.files) added.set(name, contents);
        refusals.push(...unpacked.refusals);
      } catch (error) {
        refusals.push(`${upload.name}: ${messageOf(error)}`);
      }
    }
    const { files } = this.bench;
    const undoing = files.change([...added], "added");
    const replaced = undoing.filter(([, old]) => old !== null).map(([name]) => name);
    const notText = [...added].filter(([name, own]) => isLisp(name) && typeof own !== "string");
    const sentences = [
      `Added ${countOf(added.size, "file")}.`,
      replaced.length > 0 && `Replaced ${replaced.join(", ")}.`,
      ...notText.map(([name]) => `${name} is not plain text, so it cannot be loaded.`),
      ...refusals.map((refusal) => `Left out ${refusal}.`),
    ];
    const names = [...added.keys()];
    if (names.length > 0) this.open(names.find(isLisp) ?? names[0]);
    announce(
      sentences.filter(Boolean).join(" "),
      names.length > 0 ? () => void files.change(undoing, "restored") : undefined,
    );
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
      download("coursework.zip", await this.packer.ask("zip", { files: this.bench.files.all() }));
    } catch (error) {
      announce(`The zip could not be made: ${messageOf(error)}.`);
    }
  }
}
