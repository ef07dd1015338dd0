// A run, rebuilt from its events: the forms and calls inside each other, the variables' values
// through time, where each value came from, and the steps that are worth showing.

import { Data, indexAt, isObject } from "./data.js";

/**
 * A stretch counts bytes of UTF-8.
 * @typedef {[number, number]} Range
 * @typedef {{ source: number, range: Range, elements: Range[] }} Stretch
 * @typedef {{ kind: "form" | "function", text: Stretch | null, name?: string, isCall?: boolean,
 *   isResult?: boolean }} Code
 * @typedef {{ kind: "read" | "bind" | "assign", name: string, number: number | null,
 *   isSpecial: boolean }} Mention
 * @typedef {{ kind: "run", sources: { name: string, text: string }[], places: (Code | Mention)[],
 *   events: number[], atoms: string[], objects: import("./data.js").State[][],
 *   output: [number, string][], detailEnds: number | null, isCutShort: boolean,
 *   failure: string | null }} RunNotes
 *
 * A value, the time from which it is there, and the time at which it was made.
 * @typedef {{ value: number, time: number, origin: number }} Sighting
 * @typedef {{ mention: Mention, owner: Evaluation | null, values: Sighting[] }} Binding
 * @typedef {{ kind: "enter" | "leave" | "end", evaluation: Evaluation, time: number }} Step
 */

const [ENTER, ARGUMENT, LEAVE, ABANDON] = [0, 1, 2, 3];

/** One evaluation of a form, or one call of a function. */
export class Evaluation {
  ends = Infinity;
  /** @type {Sighting | null} */
  result = null;
  /** The latest value that it has come by. */
  latest = /** @type {Sighting | null} */ (null);
  /** For a form that is a call, the value of each of its elements. */
  operands = /** @type {Sighting[]} */ ([]);
  /** @type {Binding[]} */
  bindings = [];
  /** For a call, its arguments and the calls that it makes. */
  arguments = /** @type {number[]} */ ([]);
  /** @type {Evaluation[]} */
  children = [];

  /**
   * @param {Code} code
   * @param {Evaluation | null} outer
   * @param {number} time
   */
  constructor(code, outer, time) {
    this.code = code;
    this.outer = outer;
    this.begins = time;
    this.isFunction = code.kind === "function";
    /** The call that it is in. @type {Evaluation | null} */
    this.parent = outer && (outer.isFunction ? outer : outer.parent);
    /** @type {number} */
    this.depth = this.parent ? this.parent.depth + 1 : 0;
    if (this.isFunction) this.parent?.children.push(this);
  }

  /** The index of the element of the form around it that it is in, or −1. */
  position() {
    const [inner, outer] = [this.code.text, this.outer?.code.text];
    if (!inner || inner.source !== outer?.source || this.isFunction) return -1;
    return outer.elements.findIndex(
      ([start, end]) => start <= inner.range[0] && inner.range[1] <= end,
    );
  }
}

export class Run {
  /** @type {Step[]} */
  steps = [];
  /** @type {Evaluation[]} */
  calls = [];
  /** @type {Binding[]} */
  globals = [];
  /** The bindings that are in force while the run is being rebuilt, by name. */
  live = /** @type {Map<string, Binding[]>} */ (new Map());
  /** @type {Evaluation | null} */
  lastLeft = null;
  /** @type {Map<Stretch, string[]>} */
  elementNames = new Map();

  /** @param {RunNotes} notes */
  constructor(notes) {
    this.notes = notes;
    this.data = new Data(notes.atoms, notes.objects);
    this.sources = notes.sources.map(({ text }) => new TextEncoder().encode(text));
    this.decoder = new TextDecoder();
    const { events, places } = notes;
    // The first event enters the function that stands for the form itself.
    this.top = new Evaluation(/** @type {Code} */ (places[0]), null, 0);
    let current = this.top;
    for (let time = 1; 3 * time < events.length; time++) {
      const [kind, place, value] = [events[3 * time], events[3 * time + 1], events[3 * time + 2]];
      if (kind === ENTER) current = this.enter(/** @type {Code} */ (places[place]), current, time);
      else if (kind === ARGUMENT) this.receive(current, time, () => current.arguments.push(value));
      else if (kind === LEAVE || kind === ABANDON) {
        this.leave(current, kind === LEAVE ? value : null, time);
        current = current.outer ?? current;
      } else this.mention(/** @type {Mention} */ (places[place]), value, current, time);
    }
    this.steps.push({ kind: "end", evaluation: current, time: events.length / 3 });
  }

  /**
   * @param {number} source
   * @param {number} start
   * @param {number} end
   */
  slice(source, start, end) {
    return this.decoder.decode(this.sources[source].subarray(start, end));
  }

  /**
   * The first step that is no earlier than `time`.
   * @param {number} time
   */
  stepAt(time) {
    return Math.min(indexAt(this.steps, time - 1) + 1, this.steps.length - 1);
  }

  /** @param {number} time */
  hasDetail(time) {
    return time < (this.notes.detailEnds ?? Infinity);
  }

  /**
   * The text of each element of a form, as the reader would name a symbol.
   * @param {Evaluation | null} form
   */
  namesIn(form) {
    const text = form?.code.isCall && form.code.text;
    if (!text) return [];
    const names =
      this.elementNames.get(text) ??
      text.elements.map((range) => this.slice(text.source, ...range).toUpperCase());
    this.elementNames.set(text, names);
    return names;
  }

  /**
   * Whether a call's result is simply the value of the form that made it.
   * @param {Evaluation} call
   */
  isDirect(call) {
    const operator = this.namesIn(call.outer)[0];
    return call.isFunction && [call.code.name, "FUNCALL", "APPLY"].includes(operator ?? "");
  }

  /**
   * @param {Code} code
   * @param {Evaluation} outer
   * @param {number} time
   */
  enter(code, outer, time) {
    const evaluation = new Evaluation(code, outer, time);
    if (evaluation.isFunction) this.calls.push(evaluation);
    this.steps.push({ kind: "enter", evaluation, time });
    return evaluation;
  }

  /**
   * A call's step is shown once its arguments have arrived and its parameters are bound.
   * @param {Evaluation} call
   * @param {number} time
   * @param {() => void} action
   */
  receive(call, time, action) {
    action();
    const step = this.steps.at(-1);
    if (call.isFunction && step?.evaluation === call) step.time = call.begins = time;
  }

  /**
   * @param {Evaluation} evaluation
   * @param {number | null} value
   * @param {number} time
   */
  leave(evaluation, value, time) {
    evaluation.ends = time;
    for (const { mention } of evaluation.bindings) this.live.get(mention.name)?.pop();
    if (value === null) return;
    const inner = this.lastLeft;
    const isPassedOn =
      inner?.outer === evaluation &&
      inner.ends === time - 1 &&
      (inner.code.isResult || this.isDirect(inner));
    const isComputed = evaluation.code.isCall && !isPassedOn;
    const source = !isComputed && evaluation.latest?.value === value ? evaluation.latest : null;
    const result = { value, time, origin: source?.origin ?? time };
    evaluation.result = result;
    this.lastLeft = evaluation;
    const { outer } = evaluation;
    if (!outer) return;
    outer.latest = result;
    if (outer.code.isCall && evaluation.position() >= 0)
      outer.operands[evaluation.position()] = result;
    // A value that is only handed on by an IF or a LET is no news.
    if (evaluation.isFunction || !isPassedOn) this.steps.push({ kind: "leave", evaluation, time });
  }

  /**
   * @param {Mention} mention
   * @param {number} value
   * @param {Evaluation} form
   * @param {number} time
   */
  mention(mention, value, form, time) {
    const known = this.live.get(mention.name)?.at(-1);
    if (mention.kind === "bind") {
      const binding = known?.owner === form ? known : this.bind(mention, form);
      const origin = this.originOfBinding(form, value) ?? time;
      this.receive(form, time, () => binding.values.push({ value, time, origin }));
      return;
    }
    const call = form.isFunction ? form : (form.parent ?? form);
    const held = known?.values.at(-1);
    // A closure may have outlived its variable's binding, and meet another of the same name.
    const isAnother =
      (known?.mention.number ?? mention.number) !==
        (mention.number ?? known?.mention.number ?? null) ||
      (mention.kind === "read" && !mention.isSpecial && held?.value !== value);
    const binding =
      known && !isAnother ? known : this.bind(mention, mention.isSpecial ? null : call);
    let sighting = binding.values.at(-1);
    if (mention.kind === "assign" || sighting?.value !== value) {
      const source = mention.kind === "assign" && form.latest?.value === value ? form.latest : null;
      sighting = { value, time, origin: source?.origin ?? time };
      binding.values.push(sighting);
    }
    form.latest = { ...sighting, time };
    const isUnread = (/** @type {string} */ name, /** @type {number} */ index) =>
      index > 0 && name === mention.name && !form.operands[index];
    const position = this.namesIn(form).findIndex(isUnread);
    if (position > 0) form.operands[position] = form.latest;
  }

  /**
   * @param {Evaluation} owner
   * @param {number} value
   */
  originOfBinding(owner, value) {
    const isNamed = owner.isFunction && this.namesIn(owner.outer)[0] === owner.code.name;
    const source = isNamed ? owner.outer?.operands[owner.bindings.length] : owner.latest;
    return source?.value === value ? source.origin : null;
  }

  /**
   * @param {Mention} mention
   * @param {Evaluation | null} owner None for a global variable.
   */
  bind(mention, owner) {
    /** @type {Binding} */
    const binding = { mention, owner, values: [] };
    (owner?.bindings ?? this.globals).push(binding);
    const sameName = this.live.get(mention.name) ?? [];
    this.live.set(mention.name, sameName);
    sameName.push(binding);
    return binding;
  }

  /**
   * The step that made a value.
   * @param {Sighting} sighting
   */
  originOf({ value, origin }) {
    return this.stepAt(isObject(value) ? this.data.timeMade(value) : origin);
  }
}
