// Small helpers for the page's elements. Text always goes in as text.

import { button, html } from "../../../teaching/course/picture/page/elements.js";

export { button, countOf, figure, html } from "../../../teaching/course/picture/page/elements.js";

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

/** On a narrow screen, what an action has opened may be far away. */
export function reveal(element: HTMLElement): void {
  element.scrollIntoView({ block: "nearest" });
}

/**
 * Says something at the foot of the window, until it is dismissed or something else is said.
 * Returns the message, which may be taken away sooner.
 */
export function announce(text: string, undo?: () => void): HTMLElement {
  const message = html("div", {}, html("span", {}, text));
  if (undo) message.append(button("Undo", () => (message.remove(), undo())));
  message.append(button("Dismiss", () => message.remove()));
  byId("toast").replaceChildren(message);
  return message;
}

/** Shows a dialog. Returns the answer that was chosen, which is empty if the user has cancelled. */
export function ask(title: string, body: HTMLElement[], answers: string[]): Promise<string> {
  const dialog = byId<HTMLDialogElement>("question");
  const choices = answers.map((answer) => button(answer, () => dialog.close(answer)));
  choices[0].className = "primary";
  const controls = html(
    "p",
    { class: "controls" },
    ...choices,
    button("Cancel", () => dialog.close()),
  );
  dialog.replaceChildren(html("h2", { id: "question-title" }, title), ...body, controls);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);
