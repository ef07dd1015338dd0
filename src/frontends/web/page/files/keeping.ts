// Says how safe the work is, since a browser may delete what it stores.

import { announce, byId, messageOf, onClick } from "../dom";
import type { Workbench } from "../workbench";
import { synchronise } from "./folder";

const SYNCHRONISING_MS = 1000;

/** Safari deletes a site's storage after a week without a visit, and a frame's when it quits. */
function fragility(): string {
  if (window.top !== window)
    return "Inside another site's page, your work may be gone once the browser quits.";
  const isWebKit = navigator.vendor.startsWith("Apple");
  return isWebKit ? "This browser deletes your work if you stay away for a week." : "";
}

export class Keeping {
  private isInFolder = false;
  private isPersistent = false;
  private folderFault = "";

  constructor(private bench: Workbench) {
    const { files, settings, storage } = bench;
    const stopListening = files.changed.listen(() => {
      stopListening();
      void this.learn(navigator.storage?.persist());
    });
    files.changed.listen(() => this.draw());
    document.addEventListener(
      "visibilitychange",
      () => void settings.refresh().then(() => this.draw()),
    );
    addEventListener(
      "beforeunload",
      (event) => storage.hasFailed && this.unkept().length > 0 && event.preventDefault(),
    );
    onClick("use-folder", () => this.chooseFolder());
    onClick("leave-folder", () => {
      settings.set("folder", "");
      void this.synchronise();
    });
    void this.learn(navigator.storage?.persisted());
    if (window.showDirectoryPicker) void this.keepSynchronising();
  }

  noteDownload(names: string[]): void {
    const times = names.map((name) => [name, this.bench.files.time(name)]);
    this.bench.settings.set(
      "downloaded",
      JSON.stringify({ ...this.downloaded(), ...Object.fromEntries(times) }),
    );
    this.draw();
  }

  private downloaded(): Record<string, number> {
    return JSON.parse(this.bench.settings.get("downloaded") ?? "{}") as Record<string, number>;
  }

  /** The work that is nowhere but in this browser. */
  private unkept(): string[] {
    const [{ files }, downloaded] = [this.bench, this.downloaded()];
    return files
      .names()
      .filter((name) => files.isWork(name) && files.time(name) !== downloaded[name]);
  }

  private async learn(isPersistent: Promise<boolean> | undefined): Promise<void> {
    this.isPersistent = (await isPersistent?.catch(() => false)) ?? false;
    this.draw();
  }

  private async chooseFolder(): Promise<void> {
    const { settings } = this.bench;
    try {
      if ((await settings.folder?.requestPermission({ mode: "readwrite" })) !== "granted") {
        const folder = await window.showDirectoryPicker?.({ mode: "readwrite" });
        settings.set("synchronised", "{}");
        settings.set("folder", folder ?? "");
      }
    } catch (error) {
      if ((error as Error).name !== "AbortError")
        announce(`The folder cannot be used: ${messageOf(error)}`);
    }
    await this.synchronise();
  }

  private async keepSynchronising(): Promise<never> {
    for (;;) {
      await this.synchronise();
      await new Promise((resolve) => setTimeout(resolve, SYNCHRONISING_MS));
    }
  }

  private async synchronise(): Promise<void> {
    try {
      this.isInFolder = await synchronise(this.bench);
      this.folderFault = "";
    } catch (error) {
      [this.isInFolder, this.folderFault] = [
        false,
        ` Your folder is not being used: ${messageOf(error)}`,
      ];
    }
    this.draw();
  }

  private draw(): void {
    const { folder } = this.bench.settings;
    const unkept = this.isInFolder ? [] : this.unkept();
    const risk = this.isPersistent ? "" : " It may delete what it stores.";
    const inBrowser = unkept.length > 0 ? `Only in this browser: ${unkept.join(", ")}.${risk}` : "";
    const text = this.isInFolder
      ? `Kept in the folder ${folder?.name}.`
      : inBrowser + this.folderFault;
    if (byId("keeping").textContent !== text) byId("keeping").textContent = text;
    byId("download-zip").classList.toggle("primary", unkept.length > 0);
    byId("fragility").textContent = fragility();
    byId("fragile").hidden = !fragility() || unkept.length === 0 || this.bench.storage.hasFailed;
    byId("use-folder").hidden =
      !window.showDirectoryPicker || window.top !== window || this.isInFolder;
    byId("use-folder").textContent = folder ? `Use ${folder.name} again` : "Keep in a folder";
    byId("leave-folder").hidden = folder === null;
  }
}
