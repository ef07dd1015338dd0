// The values of a run, as they were at any time. `objects.rs` says what a value's code means.

/**
 * @typedef {{ kind: "cons" } | { kind: "array", dimensions: number[] }
 *   | { kind: "record", name: string, slots: string[] } | { kind: "table", count: number }} Build
 * @typedef {Build & { time: number, parts: number[] }} State
 */

/**
 * The index of the last of some items, which are in order of time, that is no later than `time`.
 * @param {{ time: number }[]} items
 * @param {number} time
 */
export function indexAt(items, time) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].time <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** @param {number} code */
export const isObject = (code) => code % 2 === 1;

export class Data {
  /**
   * @param {string[]} atoms
   * @param {State[][]} objects
   */
  constructor(atoms, objects) {
    this.atoms = atoms;
    this.objects = objects;
  }

  /**
   * `null` for an atom.
   * @param {number} code
   * @param {number} time
   */
  state(code, time) {
    if (!isObject(code)) return null;
    const states = this.objects[code >> 1];
    return states[Math.max(indexAt(states, time), 0)] ?? null;
  }

  /** @param {number} code */
  timeMade(code) {
    return this.objects[code >> 1][0].time;
  }

  /** @param {number} code */
  isNil(code) {
    return !isObject(code) && this.atoms[code >> 1] === "NIL";
  }

  /**
   * As Lisp prints it, in not much more than `width` characters.
   * @param {number} code
   * @param {number} time
   * @param {number} width
   */
  text(code, time, width) {
    let text = "";
    const add = (/** @type {number} */ value) => {
      const state = this.state(value, time);
      if (!state) text += this.atoms[value >> 1];
      else if (state.kind === "cons") addList(value);
      else if (state.kind === "table") text += `#<HASH-TABLE of ${state.count}>`;
      else if (state.kind === "record") addParts(`#S(${state.name} `, state.parts, state.slots);
      else if (state.dimensions.length === 1) addParts("#(", state.parts);
      else text += `#<ARRAY ${state.dimensions.join("×")}>`;
    };
    const addParts = (
      /** @type {string} */ opening,
      /** @type {number[]} */ parts,
      /** @type {string[]} */ slots = [],
    ) => {
      text += opening;
      for (const [index, part] of parts.entries()) {
        text += index > 0 ? " " : "";
        if (text.length > width) return void (text += "...)");
        text += slots[index] ? `:${slots[index]} ` : "";
        add(part);
      }
      text += ")";
    };
    const addList = (/** @type {number} */ list) => {
      let [rest, separator] = [list, "("];
      for (let cons; (cons = this.state(rest, time)) && cons.kind === "cons"; separator = " ") {
        text += separator;
        if (text.length > width) return void (text += "...)");
        add(cons.parts[0]);
        rest = cons.parts[1];
      }
      if (!this.isNil(rest)) {
        text += " . ";
        add(rest);
      }
      text += ")";
    };
    add(code);
    return text;
  }

  /**
   * The same, as it would have to be written in a form.
   * @param {number} code
   * @param {number} time
   * @param {number} width
   */
  quoted(code, time, width) {
    const text = this.text(code, time, width);
    return /^(["#:]|[+-]?\.?\d|T$|NIL$)/.test(text) ? text : `'${text}`;
  }
}
