// Which courselisp to run.

import { chmodSync, existsSync, statSync } from "node:fs";
import { type ExtensionContext, workspace } from "vscode";

const EXECUTABLE = 0o755;

/** The user's choice, or else the one that the extension carries, or else the PATH's. */
export function findBinary(context: ExtensionContext): string {
  const name = process.platform === "win32" ? "courselisp.exe" : "courselisp";
  const chosen = workspace.getConfiguration("courselisp").get<string>("path");
  const carried = context.asAbsolutePath(`bin/${process.platform}-${process.arch}/${name}`);
  if (chosen || !existsSync(carried)) return chosen || name;
  // Unpacking an extension may lose its files' modes.
  if ((statSync(carried).mode & EXECUTABLE) !== EXECUTABLE) chmodSync(carried, EXECUTABLE);
  return carried;
}
