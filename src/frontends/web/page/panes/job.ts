// Work that takes a while, in a worker of its own, with a way to stop it.

import { byId, messageOf, onClick } from "../dom";
import type { Event } from "../interpreter/protocol";
import { Helper } from "../interpreter/remote";

/** Its elements are `NAME-status`, `NAME-progress` and `NAME-stop`. */
export class Job {
  readonly helper: Helper;
  private isRunning = false;

  constructor(
    private name: string,
    module: WebAssembly.Module,
    hear?: (event: Event) => void,
  ) {
    this.helper = new Helper(module, hear);
    onClick(`${name}-stop`, () => this.helper.end());
  }

  say(text: string): void {
    byId(`${this.name}-status`).textContent = text;
  }

  /** `work` returns what to say when it is done. */
  async run(work: () => Promise<string>): Promise<void> {
    if (this.isRunning) return;
    this.setRunning(true);
    try {
      this.say(await work());
    } catch (error) {
      this.say(`It did not finish: ${messageOf(error)}.`);
    } finally {
      this.helper.end();
      this.setRunning(false);
    }
  }

  private setRunning(isRunning: boolean): void {
    this.isRunning = isRunning;
    byId(`${this.name}-progress`).hidden = byId(`${this.name}-stop`).hidden = !isRunning;
  }
}
