// What every part of the page works with.

import { Files } from "./files/files";
import { Settings, Storage } from "./files/storage";
import { Machine } from "./interpreter/machine";
import type { Edition } from "./interpreter/messages";
import { fromBase64, fromJson } from "./interpreter/protocol";
import { Session } from "./interpreter/session";

/** What reports put before the name of a course file. */
export const BUNDLED = "<bundled>/";

export interface Workbench {
  /** What `courselisp course page` has put into this copy of the page. */
  edition: Edition;
  module: WebAssembly.Module;
  /** Answers questions about text at once. It runs no Lisp, so it can share the page's thread. */
  lisp: Machine;
  storage: Storage;
  settings: Settings;
  files: Files;
  session: Session;
}

const embedded = (id: string): string => document.getElementById(id)?.textContent ?? "";

export const readEdition = (): Edition => fromJson<Edition>(embedded("edition"));

async function compile(): Promise<WebAssembly.Module> {
  const packed = new Blob([fromBase64(embedded("interpreter"))]).stream();
  const unpacked = new Response(packed.pipeThrough(new DecompressionStream("gzip")));
  return WebAssembly.compile(await unpacked.arrayBuffer());
}

export async function openWorkbench(
  edition: Edition,
  warn: (reason: string) => void,
): Promise<Workbench> {
  const storage = new Storage(edition.id);
  storage.failed.listen(warn);
  const [files, settings] = [new Files(storage, new Map(edition.starters)), new Settings(storage)];
  const read = storage.open().then(() => Promise.all([files.refresh(), settings.refresh()]));
  const [module] = await Promise.all([compile(), read]);
  const lisp = await Machine.start(module);
  return { edition, module, lisp, storage, settings, files, session: new Session(module, files) };
}

/** The form that loads a file, as a student would write it unless that could find another. */
export function loadForm(name: string, files: Files): string {
  const stem = name.slice(0, -".lisp".length);
  const isRival = (other: string): boolean =>
    other !== name && `${other.toLowerCase()}.`.startsWith(`${stem}.`);
  const isPlain =
    /^[a-z][a-z0-9-]*\.lisp$/.test(name) && stem !== "nil" && !files.names().some(isRival);
  return `(load ${isPlain ? `'${stem}` : `"${name.replace(/["\\]/g, "\\$&")}"`})`;
}
