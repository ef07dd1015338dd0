// Keeps the files the same as those of a folder on the student's device.
//
// Whatever is read from the folder becomes a version before anything is written there. So where
// both sides have changed, the later one stands, and the other is among the earlier versions.

import { announce } from "../dom";
import type { Contents } from "../interpreter/messages";
import type { Workbench } from "../workbench";
import { areSame } from "./files";

declare global {
  interface Window {
    showDirectoryPicker?(options: { mode: "readwrite" }): Promise<FileSystemDirectoryHandle>;
  }
  interface FileSystemHandle {
    queryPermission(options: { mode: "readwrite" }): Promise<PermissionState>;
    requestPermission(options: { mode: "readwrite" }): Promise<PermissionState>;
  }
}

const [MOST_FILES, LARGEST_FILE] = [300, 8 << 20];

/** For each name, the times of both sides when they were last the same. 0 is no file. */
type Agreed = Record<string, { inPage: number; onDisk: number } | undefined>;

/** Returns whether there is a folder that the page may use. */
export async function synchronise(bench: Workbench): Promise<boolean> {
  const { settings, files, storage } = bench;
  await settings.refresh();
  const { folder } = settings;
  if (!folder || (await folder.queryPermission({ mode: "readwrite" })) !== "granted") return false;
  // Each tab does this, but only one at a time.
  await navigator.locks.request(storage.name, async () => {
    await settings.refresh();
    const agreed = JSON.parse(settings.get("synchronised") ?? "{}") as Agreed;
    if (Object.entries(agreed).some(([name, times]) => files.time(name) < (times?.inPage ?? 0)))
      await files.refresh();
    const onDisk = new Map<string, [path: string, file: File]>();
    for await (const [path, file] of walk(folder, "")) {
      onDisk.set(files.spelling(path), [path, file]);
      if (onDisk.size > MOST_FILES) throw new Error(`it has more than ${MOST_FILES} files.`);
    }
    for (const name of new Set([...onDisk.keys(), ...files.names()])) {
      const [path, file] = onDisk.get(name) ?? [name, null];
      const [isNewOnDisk, isNewInPage] = [
        (file?.lastModified ?? 0) !== (agreed[name]?.onDisk ?? 0),
        files.time(name) !== agreed[name]?.inPage,
      ];
      if ((!isNewOnDisk && !isNewInPage) || (file && file.size > LARGEST_FILE)) continue;
      const mustWrite = !isNewOnDisk || (await takeIn(bench, name, file, isNewInPage));
      const inPage = files.time(name);
      agreed[name] = {
        inPage,
        onDisk: mustWrite ? await write(folder, path, files.read(name)) : (file?.lastModified ?? 0),
      };
      settings.set("synchronised", JSON.stringify(agreed));
    }
  });
  return true;
}

/** Takes in a change on the disk. Returns whether the page's file stands all the same. */
async function takeIn(
  { files, lisp }: Workbench,
  name: string,
  file: File | null,
  isNewInPage: boolean,
): Promise<boolean> {
  const before = files.time(name);
  const contents =
    file && lisp.ask("decode", { contents: new Uint8Array(await file.arrayBuffer()) });
  const [pages, time] = [files.read(name), files.time(name)];
  if (areSame(contents, pages)) return false;
  const isContested = (isNewInPage || time !== before) && files.isWork(name);
  const isBlank = contents === null || areSame(contents, files.starters.get(name) ?? null);
  if (isContested && isBlank) return true;
  files.change([[name, contents]], "folder");
  if (!isContested) return false;
  const isPagesLater = time > (file?.lastModified ?? 0);
  if (isPagesLater) files.change([[name, pages]], "restored");
  announce(
    `${name} was changed here and in your folder. ` +
      "The later stands, and the other is in Earlier versions.",
  );
  return isPagesLater;
}

async function* walk(
  folder: FileSystemDirectoryHandle,
  prefix: string,
): AsyncGenerator<[string, File]> {
  for await (const [name, handle] of folder.entries()) {
    // These are an editor's own, or the browser's while it writes.
    if (/^[.#]|(~|\.crswap|\.fas|\.lib)$/.test(name)) continue;
    if (handle instanceof FileSystemFileHandle)
      yield [prefix + name.normalize(), await handle.getFile()];
    else if (handle instanceof FileSystemDirectoryHandle) yield* walk(handle, `${prefix}${name}/`);
  }
}

/** Returns the file's new time. No contents removes it. */
async function write(
  top: FileSystemDirectoryHandle,
  path: string,
  contents: Contents | null,
): Promise<number> {
  const steps = path.split("/");
  const [name] = steps.splice(-1);
  let folder = top;
  for (const step of steps) folder = await folder.getDirectoryHandle(step, { create: true });
  if (contents === null) return folder.removeEntry(name).then(() => 0);
  const handle = await folder.getFileHandle(name, { create: true });
  const stream = await handle.createWritable();
  await stream.write(contents);
  await stream.close();
  return (await handle.getFile()).lastModified;
}
