// The interpreter behind the prompt. It is given each line when it asks for one, and is started
// again whenever it ends.

import type { Files } from "../files/files";
import { Signal } from "../signal";
import type { Changes, Event, Place, Report, Span } from "./protocol";
import { Remote } from "./remote";

/** `reading` is a program's wait for input, and `ready` the prompt's. */
export type State = "running" | "reading" | "ready";

interface Line {
  /** Null is the end of input. */
  text: string | null;
  /** A form that the page types for the user must not be taken for a program's input. */
  isForPrompt?: boolean;
  origin?: Place;
}

/** An interpreter that dies before its first prompt is tried only this often. */
const MOST_FALSE_STARTS = 3;

export class Session {
  readonly printed = new Signal<{ text: string; isError: boolean }>();
  readonly reported = new Signal<Report>();
  /** A line has been handed over. */
  readonly typed = new Signal<string>();
  /** The page's own remarks. */
  readonly remarked = new Signal<string>();
  readonly stateChanged = new Signal<State>();
  /** Files that are for the page itself to show, and are not kept. */
  readonly shownFiles = new Map<string, (text: string) => void>();

  state: State = "running";
  /** How each name is called, if it is an operator. */
  names = new Map<string, string | null>();
  stop: { at: Span | null; canStep: boolean } = { at: null, canStep: false };

  private remote!: Remote;
  private queue: Line[] = [];
  /** The files that have changed since the interpreter last heard. */
  private stale = new Set<string>();
  private falseStarts = 0;

  constructor(
    private module: WebAssembly.Module,
    private files: Files,
  ) {
    files.changed.listen((names) => names.forEach((name) => this.stale.add(name)));
    this.start();
  }

  /** Text from the user, which waits its turn if the interpreter is busy. */
  type(text: string | null): void {
    this.queue.push(...(text?.split("\n") ?? [null]).map((line) => ({ text: line })));
    this.feed();
  }

  /** Evaluates a form at the prompt. A program that is waiting for input is ended first. */
  run(form: string, origin?: Place): void {
    if (this.state === "reading") this.abandonReading();
    const lines = form.split("\n");
    this.queue.push(
      ...lines.map((text, index) => ({
        text,
        isForPrompt: true,
        origin: index === 0 ? origin : undefined,
      })),
    );
    this.feed();
  }

  /** A game replaces this, since it has a quieter way to end. */
  abandonReading = (): void => this.interrupt();

  interrupt(): void {
    this.queue = [];
    if (this.state !== "running") this.typed.emit("");
    this.remote.stop();
    this.setState("running");
  }

  restart(): void {
    this.falseStarts = 0;
    this.startAgain("The interpreter has been restarted.");
  }

  private start(): void {
    const remote = (this.remote = new Remote(this.module, (event) => this.hear(event)));
    this.stale = new Set(this.files.names());
    this.falseStarts++;
    const ended = (remark: string): void => {
      if (this.remote === remote) this.startAgain(remark);
    };
    remote.ask("prompt", {}).then(
      () => ended("The interpreter has exited, and a new one has started."),
      (error: Error) => ended(`The interpreter died (${error.message}), and has been restarted.`),
    );
  }

  private startAgain(remark: string): void {
    this.remote.end();
    [this.queue, this.stop] = [[], { at: null, canStep: false }];
    this.setState("running");
    if (this.falseStarts >= MOST_FALSE_STARTS) {
      return this.remarked.emit(`${remark} It cannot start in this browser. Restart tries again.`);
    }
    this.remarked.emit(`${remark} Your files are intact, but need loading again.`);
    this.start();
  }

  private hear(event: Event): void {
    if (event[0] === "output") this.printed.emit(event[1]);
    else if (event[0] === "report") this.reported.emit(event[1]);
    else if (event[0] === "names") this.names = new Map(event[1]);
    else if (event[0] === "changes") this.keep(event[1]);
    else if (event[0] === "prompt")
      this.stop = { at: event[1].stoppedAt, canStep: event[1].canStep };
    else if (event[0] === "waiting") {
      this.falseStarts = 0;
      this.setState(event[1].isForForm ? "ready" : "reading");
      this.feed();
    }
  }

  private keep(changes: Changes): void {
    const kept = changes.filter(([name]) => !this.shownFiles.has(name));
    this.files.change(kept, "written");
    for (const [name, contents] of changes) {
      const show = this.shownFiles.get(name);
      if (typeof contents === "string") show?.(contents);
      // The interpreter's copy of a file that is only shown goes, so that the next is news.
      if (show) this.stale.add(name);
      else this.stale.delete(name);
    }
  }

  private feed(): void {
    if (this.state === "running") return;
    const index = this.queue.findIndex((line) => this.state === "ready" || !line.isForPrompt);
    if (index < 0) return;
    const [{ text, origin }] = this.queue.splice(index, 1);
    const changes: Changes = [...this.stale].map((name) => [name, this.files.read(name)]);
    this.stale.clear();
    this.remote.type({ line: text, changes, origin });
    if (text !== null) this.typed.emit(text);
    this.setState("running");
  }

  private setState(state: State): void {
    this.state = state;
    this.stateChanged.emit(state);
  }
}
