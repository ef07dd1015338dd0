// The tabs of the side panel.

import { byId, reveal } from "../dom";
import { Signal } from "../signal";

const NAMES = ["start", "game", "check", "rate", "reference"] as const;
type Name = (typeof NAMES)[number];

export class Tabs {
  readonly shown = new Signal<Name>();

  constructor() {
    const names = NAMES.filter((name) => !byId(`${name}-tab`).hidden);
    names.forEach((name, index) => {
      const tab = byId(`${name}-tab`);
      tab.onclick = () => this.show(name);
      tab.onkeydown = ({ key }) => {
        const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
        if (!step) return;
        const next = names[(index + step + names.length) % names.length];
        this.show(next);
        byId(`${next}-tab`).focus();
      };
    });
  }

  /** The same for an action elsewhere, which may be far from the panel. */
  bring(chosen: Name): void {
    this.show(chosen);
    const { top } = byId("side").getBoundingClientRect();
    if (top < 0) byId("side").scrollIntoView();
    else reveal(byId(`${chosen}-tab`));
  }

  show(chosen: Name): void {
    for (const name of NAMES) {
      const tab = byId(`${name}-tab`);
      [tab.ariaSelected, tab.tabIndex] = [`${name === chosen}`, name === chosen ? 0 : -1];
      byId(`${name}-pane`).hidden = name !== chosen;
    }
    this.shown.emit(chosen);
  }
}
