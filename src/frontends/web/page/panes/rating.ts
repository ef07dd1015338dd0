// "Rate": a heuristic against perfect play, depth by depth.

import { button, byId, html, onClick, setOptions } from "../dom";
import type { Editor } from "../editing/editor";
import type { Viewer } from "../editing/viewer";
import type { Mistake } from "../interpreter/messages";
import type { Event, EventBody } from "../interpreter/protocol";
import type { Workbench } from "../workbench";
import { drawLoading } from "./differences";
import { candidates, setUp } from "./heuristics";
import { Job } from "./job";
import type { Tabs } from "./tabs";

const percent = (share: string): string => `${(100 * Number(share)).toFixed(1)}%`;

export class Rater {
  private job: Job;
  private choice = byId<HTMLSelectElement>("rated");
  private file = "";

  constructor(
    private bench: Workbench,
    tabs: Tabs,
    private viewer: Viewer,
    private editor: Editor,
  ) {
    this.job = new Job("rate", bench, (event) => this.hear(event));
    tabs.shown.listen((name) => {
      if (name === "rate")
        setOptions(
          this.choice,
          candidates(bench).map((file) => [file, file]),
          this.choice.value,
        );
    });
    onClick("rate-start", () => this.job.run(() => this.rate()));
  }

  private async rate(): Promise<string> {
    const deepest = Number(byId<HTMLSelectElement>("deepest").value);
    this.file = this.choice.value;
    byId("rating").replaceChildren();
    byId("rating-loading").replaceChildren();
    byId("rate-progress").removeAttribute("value");
    this.job.say("Loading…");
    const files = this.bench.files.all();
    const obstacle = await this.job.helper.ask("rate", { files, file: this.file, deepest });
    return obstacle === null ? `${this.file} has been rated.` : `It cannot be rated: ${obstacle}.`;
  }

  private hear(event: Event): void {
    if (event[0] === "loading")
      byId("rating-loading").replaceChildren(...drawLoading(event[1], this.editor));
    if (event[0] === "rating") this.draw(event[1]);
    if (event[0] !== "progress") return;
    const { depth, done, of } = event[1];
    if (done === 1) this.job.say(`Rating depth ${depth}, on ${of.toLocaleString("en")} positions…`);
    byId<HTMLProgressElement>("rate-progress").value = done / of;
  }

  private draw({ table: [heading, ...rows], mistakes, failures, page }: EventBody<"rating">): void {
    const drawRow = (cells: string[]): HTMLElement => {
      const row = Object.fromEntries(heading.map((name, index) => [name, cells[index]]));
      const [score, low, high] = [row.score, row.score_low, row.score_high].map(percent);
      const style = `--score: ${score}; --low: ${low}; --high: ${high}`;
      const bar = html("span", {
        class: "bar",
        style,
        title: `${low} to ${high}`,
      });
      return html(
        "tr",
        {},
        html("th", { scope: "row" }, row.depth || "Random"),
        html("td", {}, bar),
        html("td", {}, score),
        html("td", {}, row.evaluations_per_move),
      );
    };
    const drawMistake = ({ depth, remark, form }: Mistake): HTMLElement => {
      const explain = (): void => {
        const heuristic = setUp(this.file, this.bench);
        const loading = `(let ((*load-verbose* nil)) ${heuristic} (load 'explain))`;
        const explaining = `(let ((*max-depth* ${depth})) (declare (special *max-depth*)) ${form})`;
        this.bench.session.run(`(progn ${loading} ${explaining})`, { shows: "start" });
      };
      return html("li", {}, `Depth ${depth}: ${remark} `, button("Explain", explain));
    };
    const titles = [
      html("th", {}, "Depth"),
      html("th", { colspan: 2 }, "Right moves"),
      html("th", {}, "Cost"),
    ];
    byId("rating").replaceChildren(
      html(
        "table",
        {},
        html("thead", {}, html("tr", {}, ...titles)),
        html("tbody", {}, ...rows.map(drawRow)),
      ),
      html(
        "p",
        { class: "quiet" },
        "The thin line is the 95% interval. Cost is evaluations a move.",
      ),
      button("Show the charts", () =>
        this.viewer.show(`The rating of ${this.file}`, page, this.job.news),
      ),
      ...(failures ? [html("pre", { class: "difference" }, failures)] : []),
      html("h3", {}, "The simplest mistakes"),
      html("ul", { class: "mistakes" }, ...mistakes.map(drawMistake)),
    );
  }
}
