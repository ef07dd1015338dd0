// The tabs of the side panel.

import { byId } from "../dom";
import { Signal } from "../signal";

const NAMES = ["start", "game", "check", "rate", "reference"] as const;
type Name = (typeof NAMES)[number];

export class Tabs {
  readonly shown = new Signal<Name>();

  constructor() {
    NAMES.forEach((name, index) => {
      const tab = byId(`${name}-tab`);
      tab.onclick = () => this.show(name);
      tab.onkeydown = ({ key }) => {
        const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
        if (!step) return;
        const next = NAMES[(index + step + NAMES.length) % NAMES.length];
        this.show(next);
        byId(`${next}-tab`).focus();
      };
    });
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
