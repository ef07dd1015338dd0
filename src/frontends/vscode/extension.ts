// The VS Code extension. All that it knows of Lisp comes from `courselisp --lsp`.

import { homedir } from "node:os";
import { dirname, relative, sep } from "node:path";
import { commands, type ExtensionContext, type TextEditor, window, workspace } from "vscode";
import { LanguageClient, type Range } from "vscode-languageclient/node";

import { findBinary } from "./binary";
import { Prompt } from "./prompt";

export async function activate(context: ExtensionContext): Promise<void> {
  const binary = findBinary(context);
  const prompt = new Prompt(binary);
  const client = new LanguageClient(
    "courselisp",
    { command: binary, args: ["--lsp"] },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "courselisp" })),
      synchronize: { fileEvents: workspace.createFileSystemWatcher("**/*.{lisp,lsp,cl}") },
    },
  );
  const actions: Record<string, (editor: TextEditor | undefined) => unknown> = {
    loadFile: (editor) => editor && loadFile(editor, prompt),
    sendForm: (editor) => editor && sendForm(editor, prompt, client),
    showPrompt: (editor) => prompt.show(folderOf(editor), true),
    restartPrompt: (editor) => {
      prompt.dispose();
      return prompt.show(folderOf(editor), true);
    },
  };
  context.subscriptions.push(client, prompt, window.registerTerminalLinkProvider(prompt));
  for (const [name, action] of Object.entries(actions)) {
    const run = (): unknown =>
      workspace.isTrusted
        ? action(window.activeTextEditor)
        : window.showWarningMessage("To run Lisp, first trust this folder.");
    context.subscriptions.push(commands.registerCommand(`courselisp.${name}`, run));
  }
  await client.start().catch(() => {
    void window.showErrorMessage(
      `${binary} could not be started. Put courselisp on your PATH, or set courselisp.path.`,
    );
  });
}

/** `load` looks in the current folder first, so Lisp starts beside the student's file. */
function folderOf(editor: TextEditor | undefined): string {
  if (editor?.document.uri.scheme === "file") return dirname(editor.document.fileName);
  return workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
}

async function loadFile(editor: TextEditor, prompt: Prompt): Promise<void> {
  const file = await workspace.save(editor.document.uri);
  if (!file) return;
  await prompt.show(dirname(file.fsPath), true);
  const name = relative(prompt.folder, file.fsPath).replaceAll(sep, "/");
  prompt.type(`(load "${name.replace(/["\\]/g, "\\$&")}")`);
}

/** Sends the selection, or else the top-level form at the cursor. */
async function sendForm(editor: TextEditor, prompt: Prompt, client: LanguageClient): Promise<void> {
  const { document, selection } = editor;
  const cursor = client.code2ProtocolConverter.asTextDocumentPositionParams(
    document,
    selection.active,
  );
  const range = selection.isEmpty
    ? client.protocol2CodeConverter.asRange(
        await client.sendRequest<Range | null>("courselisp/form", cursor),
      )
    : selection;
  if (!range) return void window.showWarningMessage("There is no whole form at the cursor.");
  await prompt.show(folderOf(editor), false);
  prompt.type(document.getText(range).trim());
}
