// The reference, which can be searched by name and by its words.

import { byId, countOf, html, referenceEntry } from "../dom";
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
    this.tabs.show("reference");
  }

  private search(): void {
    this.entries ??= this.bench.lisp.ask("reference", {}).map(({ names, html: markup }) => {
      const element = html(
        "details",
        {},
        html("summary", {}, names.join(", ")),
        referenceEntry(markup),
      );
      return { names, words: element.textContent.toLowerCase(), element };
    });
    const query = this.input.value.trim().toLowerCase();
    const tests = [
      ({ names }: Entry) => names.includes(query),
      ({ names }: Entry) => names.some((name) => name.startsWith(query)),
      ({ names }: Entry) => names.some((name) => name.includes(query)),
      ({ words }: Entry) => query.split(/\s+/).every((word) => words.includes(word)),
    ];
    const found = [...new Set(tests.flatMap((test) => this.entries?.filter(test) ?? []))];
    found.forEach(({ element }, index) => (element.open = index === 0 && query !== ""));
    byId("entries").replaceChildren(...found.map(({ element }) => element));
    byId("found").textContent =
      found.length > 0 ? countOf(found.length, "topic") : "Nothing matches.";
  }
}
