// The choices that a user has about how the page looks.

import { byId } from "./dom";
import type { Workbench } from "./workbench";

export function setUpTheme(bench: Workbench): void {
  const choice = byId<HTMLSelectElement>("theme");
  const apply = (): void => void (document.documentElement.style.colorScheme = choice.value);
  choice.value = bench.setting("theme") ?? choice.value;
  choice.onchange = () => {
    bench.set("theme", choice.value);
    apply();
  };
  apply();
}

/** The bar between the editor and the prompt, which is dragged or moved with the arrow keys. */
export function setUpDivider(bench: Workbench): void {
  const [bar, desk] = [byId("divider"), byId("desk")];
  const place = (wanted: number): void => {
    const share = Math.round(Math.min(Math.max(wanted, 15), 85));
    desk.style.setProperty("--share", `${share}%`);
    bar.ariaValueNow = `${share}`;
  };
  const save = (): void => bench.set("divider", bar.ariaValueNow ?? "");
  place(Number(bench.setting("divider") ?? bar.ariaValueNow));
  bar.onpointerdown = ({ pointerId }) => bar.setPointerCapture(pointerId);
  bar.onpointermove = ({ pointerId, clientY }) => {
    const { top, height } = desk.getBoundingClientRect();
    if (bar.hasPointerCapture(pointerId)) place((100 * (clientY - top)) / height);
  };
  bar.onkeydown = ({ key }) =>
    place(Number(bar.ariaValueNow) + ({ ArrowUp: -5, ArrowDown: 5 }[key] ?? 0));
  bar.onpointerup = bar.onkeyup = save;
}
