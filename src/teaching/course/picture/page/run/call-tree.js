// The tree of a run's calls, with their arguments and results.

import { CardRows, lineOf } from "../card-rows.js";
import { button, countOf, html } from "../elements.js";

/** @typedef {import("./run.js").Evaluation} Call */

export class CallTree {
  time = 0;
  chosen = html("p", { class: "controls" });

  /**
   * @param {import("./run.js").Run} run
   * @param {import("./wording.js").Wording} wording
   * @param {(step: number) => void} goTo
   */
  constructor(run, wording, goTo) {
    this.run = run;
    this.wording = wording;
    this.goTo = goTo;
    // The form itself is no call, so those that it makes are the roots.
    for (const call of run.top.children) call.parent = null;
    const letters = Math.max(...run.calls.slice(0, 500).map((call) => wording.call(call).length));
    /** @type {CardRows<Call>} */
    this.rows = new CardRows(run.top.children, {
      width: Math.min(Math.max(8.3 * letters + 22, 96), 270),
      edgeHeight: 18,
      look: (call) => this.look(call),
      contents: (call) => this.contents(call),
      label: (call) => [`Depth ${call.depth}`],
      chosen: (call) => this.offerJumps(call),
    });
  }

  summary() {
    const { calls } = this.run;
    const repeats = calls.filter((call) => this.wording.earlierCall(call));
    const times = (/** @type {Call} */ call) => this.wording.sameCalls.get(call)?.length ?? 0;
    if (repeats.length === 0) return `${countOf(calls.length, "call")}.`;
    const commonest = repeats.reduce((a, b) => (times(b) > times(a) ? b : a));
    return (
      `${countOf(calls.length, "call")}. ↻ marks the ${repeats.length.toLocaleString("en")} ` +
      `with the same arguments as an earlier one: ${this.wording.call(commonest)} is called ` +
      `${countOf(times(commonest), "time")}.`
    );
  }

  /** @param {import("./run.js").Step} step */
  show({ evaluation, time }) {
    const { calls, top } = this.run;
    const running = evaluation.isFunction ? evaluation : evaluation.parent;
    const latest = top.children.findLast((call) => call.begins <= time) ?? top.children[0];
    const current = running && running !== top ? running : latest;
    this.time = time;
    this.rows.show(current, this.rows.isSmall(calls) ? calls : lineOf(current));
    this.rows.centre([current]);
    this.offerJumps(current);
  }

  /** @param {Call} call */
  offerJumps(call) {
    const jump = (/** @type {string} */ label, /** @type {number} */ time) =>
      button(label, () => this.goTo(this.run.stepAt(time)));
    this.chosen.replaceChildren(
      html("code", {}, this.wording.call(call)),
      jump("Go to its start", call.begins),
      jump("Go to its end", call.ends),
    );
  }

  /** @param {Call} call */
  look(call) {
    if (this.time < call.begins) return "waiting";
    if (this.time < call.ends) return "best";
    return this.wording.earlierCall(call) ? "repeated" : "seen";
  }

  /** @param {Call} call */
  contents(call) {
    const result = call.result ? `⇒ ${this.wording.result(call)}` : "left by a jump";
    const unfinished = this.time < call.begins ? "not yet" : "running";
    const isClosed = call.children.length > 0 && !this.rows.open.has(call);
    const notes = [
      this.wording.earlierCall(call) && "↻ again",
      isClosed && `⊕ ${countOf(call.children.length, "call")}`,
    ];
    return [
      html("code", {}, this.wording.call(call)),
      call.ends <= this.time
        ? html("code", {}, html("b", {}, result))
        : html("span", { class: "note" }, unfinished),
      html("span", { class: "note" }, notes.filter(Boolean).join(" ")),
    ];
  }
}
