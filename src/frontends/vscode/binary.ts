// Which courselisp to run.

import { chmodSync, existsSync, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { type ExtensionContext, workspace } from "vscode";

const EXECUTABLE = 0o755;
const NAME = process.platform === "win32" ? "courselisp.exe" : "courselisp";

/** The user's choice, or else the one that the extension carries, or else the PATH's. */
export function findBinary(context: ExtensionContext): string {
  const chosen = workspace.getConfiguration("courselisp").get<string>("path");
  if (chosen) return chosen;
  const carriedFor = (arch: string): string =>
    context.asAbsolutePath(`bin/${process.platform}-${arch}/${NAME}`);
  // Windows on ARM runs programs for x64 too.
  const arches = process.platform === "win32" ? [process.arch, "x64"] : [process.arch];
  const carried = arches.map(carriedFor).find(existsSync);
  if (!carried) return onPath() ?? carriedFor(process.arch);
  // Unpacking an extension may lose its files' modes.
  if ((statSync(carried).mode & EXECUTABLE) !== EXECUTABLE) chmodSync(carried, EXECUTABLE);
  return carried;
}

/** Given a bare name, Windows would look first in the open folder, which may be a stranger's. */
function onPath(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, NAME)).find(existsSync);
}
