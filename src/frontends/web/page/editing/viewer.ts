// Shows a web page, such as the picture of a search, in the editor's place.

import { byId, html, onClick, reveal } from "../dom";
import type { Files } from "../files/files";

export class Viewer {
  /** Empty while nothing is shown. */
  title = "";
  private page = "";
  /** Says what has changed since the page was made, if anything has. */
  private news = (): string => "";
  private opener: Element | null = null;

  constructor(files: Files) {
    files.changed.listen(() => this.showNews());
    onClick("close-picture", () => {
      this.close();
      const back = this.opener?.isConnected && this.opener !== document.body ? this.opener : null;
      ((back ?? byId("editor").querySelector(".cm-content")) as HTMLElement | null)?.focus();
    });
    onClick("enlarge", () => byId("picture").firstElementChild?.requestFullscreen());
  }

  show(title: string, page: string, news = (): string => ""): void {
    if (!this.title) this.opener = document.activeElement;
    [this.title, this.page, this.news] = [title, page, news];
    byId("picture-name").textContent = title;
    [byId("viewer").hidden, byId("editor").hidden] = [false, true];
    this.redraw();
    this.showNews();
    reveal(byId("viewer"));
  }

  redraw(): void {
    if (!this.title) return;
    const { colorScheme } = document.documentElement.style;
    const srcdoc = `${this.page}<style>:root { color-scheme: ${colorScheme} }</style>`;
    // A program wrote it, so it gets an origin of its own, which has no way to the student's files.
    byId("picture").replaceChildren(
      html("iframe", { title: this.title, sandbox: "allow-scripts", srcdoc }),
    );
  }

  showNews(): void {
    const news = this.title && this.news();
    [byId("picture-news").textContent, byId("picture-news").hidden] = [
      `Out of date: ${news}`,
      !news,
    ];
  }

  close(): void {
    this.title = this.page = "";
    byId("picture").replaceChildren();
    [byId("viewer").hidden, byId("editor").hidden] = [true, false];
  }
}
