// Reads the notes that the page holds, and draws them.

import { PathView } from "./path-view.js";
import { Tree } from "./tree.js";
import { TreeView } from "./tree-view.js";

/** @type {import("./tree.js").TreeNotes | import("./path-view.js").PathNotes} */
const notes = JSON.parse(document.getElementById("notes")?.textContent ?? "");
const view = notes.kind === "tree" ? new TreeView(new Tree(notes)) : new PathView(notes);
view.show(document.querySelector("main") ?? document.body);
