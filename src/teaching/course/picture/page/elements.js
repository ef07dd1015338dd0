// Making elements. Text always goes in as text.

/** @typedef {Node | string | null | false} Content */
/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Content[]} contents
 */
function filled(element, attributes, contents) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  for (const content of contents) if (content) element.append(content);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Content[]} contents
 */
export function html(tag, attributes = {}, ...contents) {
  return filled(document.createElement(tag), attributes, contents);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Content[]} contents
 */
export function svg(tag, attributes = {}, ...contents) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, contents);
}

/**
 * @param {string} label
 * @param {() => void} action
 */
export function button(label, action) {
  const element = html("button", { type: "button" }, label);
  element.addEventListener("click", action);
  return element;
}

/**
 * @param {string} label
 * @param {(isChecked: boolean) => void} action
 */
export function checkbox(label, action) {
  const box = html("input", { type: "checkbox" });
  box.addEventListener("change", () => action(box.checked));
  return html("label", {}, box, ` ${label}`);
}

/** @param {number} number */
export function figure(number) {
  if (!Number.isFinite(number)) return number < 0 ? "−∞" : "∞";
  const size = Math.abs(number);
  const isWhole = Number.isInteger(size) && size < 1e9;
  return (number < 0 ? "−" : "") + (isWhole ? size : Number(size.toPrecision(4)).toString());
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const countOf = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
