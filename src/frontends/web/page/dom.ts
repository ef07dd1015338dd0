// Small helpers for the page's elements. Text always goes in as text.

import { html } from "../../../teaching/course/picture/elements.js";

export { button, countOf, html } from "../../../teaching/course/picture/elements.js";

/** An element of index.html. */
export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function onClick(id: string, action: () => unknown): void {
  byId(id).addEventListener("click", () => void action());
}

/** Replaces the options of a list, and keeps the choice if it is still among them. */
export function setOptions(
  select: HTMLSelectElement,
  options: [value: string, label: string][],
  chosen: string,
): void {
  select.replaceChildren(...options.map(([value, label]) => html("option", { value }, label)));
  if (options.some(([value]) => value === chosen)) select.value = chosen;
}

/** Markup that the interpreter has made from its own reference. */
export function referenceEntry(markup: string): HTMLElement {
  const entry = html("div", { class: "entry" });
  entry.innerHTML = markup;
  return entry;
}

/** Says something at the foot of the window, until it is dismissed or something else is said. */
export function announce(text: string, undo?: () => void): void {
  const toast = byId("toast");
  const action = (label: string, act?: () => void): HTMLElement => {
    const element = html("button", { type: "button" }, label);
    element.onclick = () => {
      toast.replaceChildren();
      act?.();
    };
    return element;
  };
  toast.replaceChildren(
    html("div", {}, html("span", {}, text), undo ? action("Undo", undo) : null, action("Dismiss")),
  );
}

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);
