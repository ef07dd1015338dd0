// The reference, which can be searched by name and by its words.

import { button, byId, countOf, html, referenceEntry, reveal } from "../dom";
import type { Workbench } from "../workbench";
import type { Tabs } from "./tabs";

interface Entry {
  names: string[];
  words: string;
  element: HTMLDetailsElement;
}

export class Reference {
  private input = byId<HTMLInputElement>("query");
  private entries: Entry[] | null = null;

  constructor(
    private bench: Workbench,
    private tabs: Tabs,
  ) {
    tabs.shown.listen((name) => name === "reference" && this.entries === null && this.search());
    this.input.oninput = () => this.search();
  }

  lookUp(name: string): void {
    this.input.value = name;
    this.search();
    this.tabs.bring("reference");
  }

  /** The student's or the course's own definition of a name. */
  private definitions(name: string): Entry[] {
    const texts = this.bench.files.programs().map(([, text]) => text);
    const found = this.bench.lisp.ask("describe", { name, texts });
    if (!found || "html" in found) return [];
    const entry = html(
      "div",
      { class: "entry" },
      html("pre", {}, found.usage),
      html("p", {}, found.text),
    );
    return [
      { names: [name], words: "", element: html("details", {}, html("summary", {}, name), entry) },
    ];
  }

  private search(): void {
    this.entries ??= this.bench.lisp
      .ask("reference", {})
      .map(({ names, html: markup, examples }) => {
        const element = html(
          "details",
          {},
          html("summary", {}, names.join(", ")),
          referenceEntry(markup),
        );
        const words = element.textContent.toLowerCase().replace(/\s+/g, " ");
        element.querySelectorAll("pre:has(> .language-transcript)").forEach((block, index) => {
          const run = (): void => (
            this.bench.session.run(examples[index]),
            reveal(byId("console"))
          );
          block.after(button("Run this", run));
        });
        return { names, words, element };
      });
    const query = this.input.value.trim().toLowerCase();
    const tests = [
      ({ names }: Entry) => names.includes(query),
      ({ names }: Entry) => names.some((name) => name.startsWith(query)),
      ({ names }: Entry) => names.some((name) => name.includes(query)),
      ({ words }: Entry) => words.includes(query),
      ({ words }: Entry) => query.split(/\s+/).every((word) => words.includes(word)),
    ];
    const standard = new Set(tests.flatMap((test) => this.entries?.filter(test) ?? []));
    const found = [...this.definitions(query), ...standard];
    found.forEach(({ element }, index) => (element.open = index === 0 && query !== ""));
    byId("entries").replaceChildren(...found.map(({ element }) => element));
    byId("found").textContent =
      found.length > 0 ? countOf(found.length, "topic") : "Nothing matches.";
  }
}
