// What every part of the page works with.

import { Files } from "./files/files";
import { Storage } from "./files/storage";
import { Machine } from "./interpreter/machine";
import { type Folder, fromBase64, fromJson, type PublicChecks } from "./interpreter/protocol";
import { Session } from "./interpreter/session";

/** What `courselisp course page` has put into this copy of the page. */
export interface Edition {
  starters: Folder;
  course: { name: string; summary: string; text: string }[];
  checks: PublicChecks[];
}

/** What reports put before the name of a course file. */
export const BUNDLED = "<bundled>/";

export interface Workbench {
  edition: Edition;
  module: WebAssembly.Module;
  /** Answers questions about text at once. It runs no Lisp, so it can share the page's thread. */
  lisp: Machine;
  storage: Storage;
  files: Files;
  session: Session;
  setting(id: string): string | undefined;
  set(id: string, value: string): void;
}

const embedded = (id: string): string => document.getElementById(id)?.textContent ?? "";

async function compile(): Promise<WebAssembly.Module> {
  const packed = new Blob([fromBase64(embedded("interpreter"))]).stream();
  const unpacked = new Response(packed.pipeThrough(new DecompressionStream("gzip")));
  return WebAssembly.compile(await unpacked.arrayBuffer());
}

export async function openWorkbench(warn: (reason: string) => void): Promise<Workbench> {
  const edition = fromJson<Edition>(embedded("edition"));
  const storage = new Storage();
  storage.failed.listen(warn);
  const files = new Files(storage, new Map(edition.starters));
  const [module] = await Promise.all([compile(), storage.open().then(() => files.refresh())]);
  const settings = new Map((await storage.all("settings")).map(({ id, value }) => [id, value]));
  const lisp = await Machine.start(module);
  return {
    ...{ edition, module, lisp, storage, files },
    session: new Session(module, files),
    setting: (id) => settings.get(id),
    set(id, value) {
      settings.set(id, value);
      storage.write("settings", [{ id, value }]);
    },
  };
}

/** The form that loads a file, as a student would write it. */
export function loadForm(name: string): string {
  const isPlain = /^[a-z][a-z0-9-]*\.lisp$/.test(name) && name !== "nil.lisp";
  return `(load ${isPlain ? `'${name.slice(0, -5)}` : `"${name.replace(/["\\]/g, "\\$&")}"`})`;
}
