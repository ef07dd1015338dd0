// Shows a web page, such as the picture of a search, in the editor's place.

import { byId, html, onClick } from "../dom";

export class Viewer {
  /** Empty while nothing is shown. */
  title = "";

  constructor() {
    onClick("close-picture", () => this.close());
    onClick("enlarge", () => byId("picture").firstElementChild?.requestFullscreen());
  }

  show(title: string, page: string): void {
    this.title = byId("picture-name").textContent = title;
    // A program wrote it, so it gets an origin of its own, which has no way to the student's files.
    byId("picture").replaceChildren(
      html("iframe", { title, sandbox: "allow-scripts", srcdoc: page }),
    );
    [byId("viewer").hidden, byId("editor").hidden] = [false, true];
  }

  close(): void {
    this.title = "";
    byId("picture").replaceChildren();
    [byId("viewer").hidden, byId("editor").hidden] = [true, false];
  }
}
