// A step in words, and the expression that is waiting for its value.

import { countOf, html } from "../elements.js";

/**
 * @typedef {import("./run.js").Evaluation} Evaluation
 * @typedef {import("./run.js").Step} Step
 * @typedef {(Node | string)[]} Phrase
 */

const [VALUE_WIDTH, ELEMENT_WIDTH, FORM_WIDTH] = [36, 30, 70];
/** How much of a deep recursion the waiting expression shows. */
const [MOST_WAITING_FORMS, MOST_WAITING_LINES] = [16, 4];

/**
 * Source text on one line, without its comments.
 * @param {string} text
 */
const squeezed = (text) =>
  text.replace(/("(?:\\.|[^"\\])*"|#\\.)|(?:\s|;.*)+/g, (_, literal) => literal ?? " ");

/** @param {string} text */
function abbreviated(text) {
  if (text.length <= ELEMENT_WIDTH) return text;
  return text.startsWith("(") ? `(${text.match(/^\(([^\s()]+ )/)?.[1] ?? ""}...)` : "...";
}

export class Wording {
  /** For each call whose arguments can be shown whole, all the calls that are the same. */
  sameCalls = /** @type {Map<Evaluation, Evaluation[]>} */ (new Map());

  /** @param {import("./run.js").Run} run */
  constructor(run) {
    this.run = run;
    const callsByText = /** @type {Map<string, Evaluation[]>} */ (new Map());
    for (const call of run.calls) {
      const text = this.call(call, 4 * VALUE_WIDTH);
      // Calls that only look alike are not repeats, and nor are those of two closures.
      if (/\.\.\.|#</.test(text) || call.code.name === "LAMBDA" || call.arguments.length === 0)
        continue;
      const same = callsByText.get(text) ?? [];
      same.push(call);
      callsByText.set(text, same);
      this.sameCalls.set(call, same);
    }
  }

  /**
   * The earlier call with the same function and arguments, if there is one.
   * @param {Evaluation} call
   */
  earlierCall(call) {
    const first = this.sameCalls.get(call)?.[0];
    return first === call ? undefined : first;
  }

  /**
   * @param {Evaluation} call
   * @param {number} width
   */
  call(call, width = VALUE_WIDTH) {
    if (call === this.run.top) return document.title;
    const values = call.arguments.map((value) => this.run.data.text(value, call.begins, width));
    return `(${[call.code.name, ...values].join(" ")})`;
  }

  /** @param {Evaluation} evaluation */
  result({ result }, width = VALUE_WIDTH) {
    return result ? this.run.data.text(result.value, result.time, width) : "";
  }

  /**
   * The elements of a form, with the values that they have by `time` in their places.
   * @param {Evaluation} form
   * @param {number} time
   */
  elements({ code: { text }, operands }, time) {
    return (text?.elements ?? []).map((range, index) => {
      const operand = operands[index];
      if (operand?.time <= time)
        return this.run.data.quoted(operand.value, operand.time, VALUE_WIDTH);
      return squeezed(this.run.slice(text?.source ?? 0, ...range));
    });
  }

  /**
   * @param {Evaluation} form
   * @param {number} time
   */
  form(form, time) {
    const elements = this.elements(form, time);
    const isShort = form.code.isCall || elements.join(" ").length <= FORM_WIDTH;
    return `(${(isShort ? elements : elements.map(abbreviated)).join(" ")})`;
  }

  /**
   * @param {Step} step
   * @param {number} before The time of the step before.
   */
  story({ kind, evaluation, time }, before) {
    const { failure, isCutShort } = this.run.notes;
    if (kind === "end" && failure)
      return `The run stops${isCutShort ? ", later" : " here"}: ${failure}`;
    if (kind === "end") return `The run is over. Its value is ${this.result(evaluation, 200)}.`;
    const changes = this.changes(before, time);
    if (kind === "leave") {
      const [subject, verb] = evaluation.isFunction
        ? [this.call(evaluation), "returns"]
        : [this.form(evaluation, time), "gives"];
      return `${subject} ${verb} ${this.result(evaluation, 120)}.${changes}`;
    }
    if (!evaluation.isFunction) return `Evaluate ${this.form(evaluation, time)}.${changes}`;
    const earlier = this.earlierCall(evaluation);
    const step = earlier && this.run.stepAt(earlier.begins) + 1;
    const repeat = step ? ` The same call was made at step ${step}.` : "";
    return `Call ${this.call(evaluation)}.${repeat}`;
  }

  /**
   * @param {number} before
   * @param {number} time
   */
  changes(before, time) {
    const isChanged = (/** @type {{ time: number }[]} */ states) =>
      states.length > 1 &&
      states.some((state, index) => index > 0 && before < state.time && state.time <= time);
    const count = this.run.data.objects.filter(isChanged).length;
    return count > 0 ? ` ✎ ${countOf(count, "object")} changed in place.` : "";
  }

  /**
   * What is waiting at a step, outermost first. Each line waits for the one after it.
   * @param {Step} step
   */
  waiting({ kind, evaluation, time }) {
    const { result, isFunction } = evaluation;
    const itself = isFunction ? this.call(evaluation) : this.form(evaluation, time);
    const isDone = kind !== "enter" && result;
    const shown = isDone ? this.run.data.quoted(result.value, time, VALUE_WIDTH) : itself;
    /** @type {Phrase[]} */
    const lines = [[html("mark", {}, shown)]];
    let count = 0;
    for (let inner = evaluation; inner.outer && inner.outer !== this.run.top; inner = inner.outer) {
      if (inner.code.isResult || this.run.isDirect(inner)) continue;
      if (++count > MOST_WAITING_FORMS || lines.length > MOST_WAITING_LINES)
        return [["..."], ...lines];
      const { outer } = inner;
      if (outer.isFunction) lines.unshift([this.call(outer)]);
      else if (inner.position() < 0) lines.unshift([this.form(outer, time)]);
      else lines[0] = this.around(inner, lines[0], time);
    }
    return lines;
  }

  /**
   * The form around `inner`, with `phrase` in its place.
   * @param {Evaluation} inner
   * @param {Phrase} phrase
   * @param {number} time
   */
  around(inner, phrase, time) {
    const { outer, code } = inner;
    if (!outer?.code.text || !code.text) return phrase;
    const position = inner.position();
    const elements = this.elements(outer, time).map((text) =>
      text.startsWith("(") ? abbreviated(text) : text,
    );
    // It may be deeper inside the element, as a test is in a clause of COND.
    const [[start, end], { source, range }] = [outer.code.text.elements[position], code.text];
    const opening = squeezed(this.run.slice(source, start, range[0]));
    const closing = squeezed(this.run.slice(source, range[1], end));
    const before = [...elements.slice(0, position), opening].join(" ");
    const after = [closing, ...elements.slice(position + 1)].join(" ");
    return [`(${before}`, ...phrase, `${after})`];
  }
}
