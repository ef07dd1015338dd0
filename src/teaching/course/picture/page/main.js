// Reads the notes that the page holds, and draws them.

import { PathView } from "./path-view.js";
import { Run } from "./run/run.js";
import { RunView } from "./run/view.js";
import { SearchView } from "./search-view.js";
import { Tree } from "./tree.js";
import { TreeView } from "./tree-view.js";

/**
 * @param {import("./tree.js").TreeNotes | import("./path-view.js").PathNotes
 *   | import("./search-view.js").SearchNotes | import("./run/run.js").RunNotes} notes
 */
function viewOf(notes) {
  if (notes.kind === "run") return new RunView(new Run(notes));
  if (notes.kind === "search") return new SearchView(notes);
  return notes.kind === "tree" ? new TreeView(new Tree(notes)) : new PathView(notes);
}

const view = viewOf(JSON.parse(document.getElementById("notes")?.textContent ?? ""));
view.show(document.querySelector("main") ?? document.body);
