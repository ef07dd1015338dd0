// How the page looks: what its course decides, and what the user does.

import { byId } from "./dom";
import type { Settings } from "./files/storage";
import type { Edition } from "./interpreter/messages";

export function showCourse({ title, hasGame }: Edition): void {
  if (title !== null) document.title = byId("title").textContent = title;
  const unwanted = document.querySelectorAll<HTMLElement>(hasGame ? ".without-game" : ".with-game");
  unwanted.forEach((element) => (element.hidden = true));
  byId(hasGame ? "play" : "check").classList.add("primary");
}

export function setUpTheme(settings: Settings, changed: () => void): void {
  const choice = byId<HTMLSelectElement>("theme");
  const apply = (): void => void (document.documentElement.style.colorScheme = choice.value);
  choice.value = settings.get("theme") ?? choice.value;
  choice.onchange = () => {
    settings.set("theme", choice.value);
    apply();
    changed();
  };
  apply();
}

/** The bar between the editor and the prompt, which is dragged or moved with the arrow keys. */
export function setUpDivider(settings: Settings): void {
  const [bar, desk] = [byId("divider"), byId("desk")];
  const place = (wanted: number): void => {
    const share = Math.round(Math.min(Math.max(wanted, 15), 85));
    desk.style.setProperty("--share", `${share}%`);
    bar.ariaValueNow = `${share}`;
  };
  const save = (): void => settings.set("divider", bar.ariaValueNow ?? "");
  place(Number(settings.get("divider") ?? bar.ariaValueNow));
  bar.onpointerdown = ({ pointerId }) => bar.setPointerCapture(pointerId);
  bar.onpointermove = ({ pointerId, clientY }) => {
    const { top, height } = desk.getBoundingClientRect();
    if (bar.hasPointerCapture(pointerId)) place((100 * (clientY - top)) / height);
  };
  bar.onkeydown = ({ key }) =>
    place(Number(bar.ariaValueNow) + ({ ArrowUp: -5, ArrowDown: 5 }[key] ?? 0));
  bar.onpointerup = bar.onkeyup = save;
}
