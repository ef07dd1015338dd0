// Work on the files that takes a while, in a worker of its own. Its result says when it is stale.

import { byId, messageOf, onClick } from "../dom";
import type { Event } from "../interpreter/protocol";
import { Helper } from "../interpreter/remote";
import type { Workbench } from "../workbench";

/** Its elements are `NAME-start`, `NAME-stop`, `NAME-status`, `NAME-progress` and `NAME-pane`. */
export class Job {
  readonly helper: Helper;
  /** Says how the files differ from those of the last run. */
  news = (): string => "";
  private status = "";
  private runs = 0;

  constructor(
    private name: string,
    private bench: Workbench,
    hear?: (event: Event) => void,
  ) {
    this.helper = new Helper(bench.module, hear);
    onClick(`${name}-stop`, () => {
      this.helper.end();
      byId(`${name}-start`).focus();
    });
    bench.files.changed.listen(() => this.runs > 0 && this.say(this.status));
  }

  say(status: string): void {
    const [news, element] = [this.news(), byId(`${this.name}-status`)];
    const text = news ? `Out of date: ${news}` : status;
    this.status = status;
    if (element.textContent !== text) element.textContent = text;
    byId(`${this.name}-pane`).classList.toggle("stale", news !== "");
  }

  /** `work` returns what to say when it is done. A run that is under way gives way to this one. */
  async run(work: () => Promise<string>): Promise<void> {
    const run = ++this.runs;
    this.helper.end();
    this.news = this.bench.files.basis();
    this.showRunning(true);
    const status = await work().catch(
      (error: unknown) => `It did not finish: ${messageOf(error)}.`,
    );
    if (run !== this.runs) return;
    this.say(status);
    this.helper.end();
    this.showRunning(false);
  }

  private showRunning(isRunning: boolean): void {
    byId(`${this.name}-progress`).hidden = byId(`${this.name}-stop`).hidden = !isRunning;
  }
}
