// The forms that have been typed at the prompt, on this visit and earlier ones.

import { newId, type Storage } from "../files/storage";

const MOST_KEPT = 1000;

export class History {
  private entries: string[] = [];
  /** How far back the user has gone, and what they had been typing. */
  private stepsBack = 0;
  private draft = "";

  constructor(private storage: Storage) {
    void storage.all("history").then((saved) => {
      saved.sort((a, b) => a.time - b.time);
      storage.write("history", [], saved.splice(0, saved.length - MOST_KEPT));
      this.entries.unshift(...saved.map(({ text }) => text));
    });
  }

  add(text: string): void {
    this.stepsBack = 0;
    if (!text.trim() || text === this.entries.at(-1)) return;
    this.entries.push(text);
    this.storage.write("history", [{ id: newId(), time: Date.now(), text }]);
  }

  /** The entry that is `steps` further back than `current`, if there is one. */
  move(steps: number, current: string): string | undefined {
    const target = this.stepsBack + steps;
    if (target < 0 || target > this.entries.length) return undefined;
    if (this.stepsBack === 0) this.draft = current;
    this.stepsBack = target;
    return target === 0 ? this.draft : this.entries.at(-target);
  }
}
