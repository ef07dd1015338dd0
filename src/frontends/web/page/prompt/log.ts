// The output, as blocks of whole lines and then the line that is still open.

import { byId, html } from "../dom";

/** Past this, the oldest blocks go. A line counts as some characters more than it has. */
const [MOST_SIZE, LINE_SIZE] = [600_000, 40];
/** A line that never ends is cut into blocks of about this length. */
const LONGEST_BLOCK = 5000;

export class Log {
  /** The text after the last newline. */
  openLine = "";
  private element = byId("log");
  private scroller = byId("screen");
  private tail = html("div");
  private blocks: { element: HTMLElement; size: number }[] = [];
  private size = 0;
  private isFollowing = true;
  private isScrollDue = false;
  /** A block that is not to scroll out of view, however much follows it. */
  private anchor: HTMLElement | null = null;

  constructor() {
    this.element.append(this.tail);
    // Only the user's own scrolling up stops the log from following its end.
    let last = 0;
    this.scroller.addEventListener("scroll", () => {
      const { scrollTop, scrollHeight, clientHeight } = this.scroller;
      if (scrollHeight - scrollTop - clientHeight < 40) this.isFollowing = true;
      else if (scrollTop < last && !this.isScrollDue) this.isFollowing = false;
      last = scrollTop;
    });
    this.scroller.addEventListener(
      "wheel",
      ({ deltaY }) => (this.isFollowing &&= deltaY >= 0 || last === 0),
      { passive: true },
    );
    new ResizeObserver(() => this.scroll()).observe(this.scroller);
  }

  write(text: string, look = ""): void {
    // Nothing before this would be kept.
    const kept = text.slice(-MOST_SIZE / 2);
    const end = kept.lastIndexOf("\n") + 1;
    if (end > 0) this.extend(kept.slice(0, end), look);
    if (end > 0 || this.openLine.length > LONGEST_BLOCK) this.closeTail();
    if (end < kept.length) this.extend(kept.slice(end), look);
    this.scroll();
  }

  /** Adds something on lines of its own. */
  add(block: HTMLElement, staysInView = false): void {
    if (this.openLine) this.write("\n");
    if (staysInView) this.keepInView();
    this.tail.append(block);
    this.closeTail();
    this.scroll();
  }

  replace(added: HTMLElement, block: HTMLElement): void {
    added.replaceWith(block);
    this.scroll();
  }

  clear(): void {
    for (const { element } of this.blocks.splice(0)) element.remove();
    this.size = 0;
    byId("dropped").hidden = true;
  }

  /** Stops following the end once the open line has reached the top. */
  keepInView(): void {
    this.anchor = this.tail;
  }

  follow(): void {
    [this.isFollowing, this.anchor] = [true, null];
    this.scroll();
  }

  private extend(text: string, look: string): void {
    this.tail.append(look ? html("span", { class: look }, text) : text);
    this.openLine += text;
  }

  private closeTail(): void {
    const text = this.tail.textContent;
    const size = text.length + LINE_SIZE * text.split("\n").length;
    this.blocks.push({ element: this.tail, size });
    this.size += size;
    while (this.size > MOST_SIZE && this.blocks.length > 1) {
      const [oldest] = this.blocks.splice(0, 1);
      oldest.element.remove();
      this.size -= oldest.size;
      byId("dropped").hidden = false;
    }
    [this.tail, this.openLine] = [this.element.appendChild(html("div")), ""];
  }

  private scroll(): void {
    if (this.isScrollDue) return;
    this.isScrollDue = true;
    requestAnimationFrame(() => {
      this.isScrollDue = false;
      if (!this.isFollowing) return;
      this.scroller.scrollTop = this.scroller.scrollHeight;
      const top = (element: HTMLElement): number => element.getBoundingClientRect().top;
      const excess = this.anchor?.isConnected ? top(this.scroller) - top(this.anchor) : 0;
      if (excess <= 0) return;
      this.scroller.scrollTop -= excess;
      [this.isFollowing, this.anchor] = [false, null];
    });
  }
}
