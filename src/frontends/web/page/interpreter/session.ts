// The interpreter behind the prompt. It is given each line when it asks for one, and is started
// again whenever it ends.

import type { Files } from "../files/files";
import { Signal } from "../signal";
import type { GameEvent, Place } from "./messages";
import {
  type Changes,
  type Event,
  type EventBody,
  type Report,
  type Tagged,
  tagged,
} from "./protocol";
import { Remote } from "./remote";

/** `reading` is a program's wait for input, and `ready` the prompt's. */
export type State = "running" | "reading" | "ready";

export interface Manner {
  /** Where the form stands in a file. */
  origin?: Place;
  /** `start` brings the start of its output into view, and `nothing` leaves the view alone. */
  shows?: "start" | "nothing";
}

/** A game that is waiting for a move can step aside, so that a form can run. */
export interface Table {
  readonly isWaiting: boolean;
  /** Whether a move is never a list, so that a list must be a form. */
  readonly takesColumns: boolean;
  /** Returns the line that makes it step aside. */
  pause(): string;
}

export interface Line extends Manner {
  /** Null is the end of input. */
  text: string | null;
  /** A form that the page types for the user must not be taken for a program's input. */
  isForPrompt?: boolean;
}

const AT_TOP = { isAtTop: true, isNewStop: false, stoppedAt: null, canStep: false };

/** An interpreter that dies before its first prompt is tried only this often. */
const MOST_FALSE_STARTS = 3;
/** A learning system may forbid what the page needs. */
export const ELSEWHERE = "Download this file, and open it from your own device.";

export class Session {
  readonly printed = new Signal<{ text: string; isError: boolean }>();
  readonly reportOpened = new Signal<string>();
  readonly reported = new Signal<Report>();
  /** A line has been handed over. */
  readonly typed = new Signal<Line>();
  readonly played = new Signal<Tagged<GameEvent>>();
  readonly restarted = new Signal();
  /** The page's own remarks. */
  readonly remarked = new Signal<string>();
  readonly stateChanged = new Signal<State>();
  /** Files that are for the page itself to show, and are not kept. */
  readonly shownFiles = new Map<string, (text: string) => void>();

  state: State = "running";
  /** How each name is called, if it is an operator. */
  names = new Map<string, string | null>();
  prompt: EventBody<"prompt"> = AT_TOP;
  table: Table | null = null;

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

  /** Whether the prompt is waiting, with no program stopped under it and nothing left to type. */
  get isIdle(): boolean {
    return this.state === "ready" && this.prompt.isAtTop && this.queue.length === 0;
  }

  /** Evaluates forms at the prompt. A program that waits for input ends, but a game only pauses. */
  run(forms: string, manner: Manner = {}): void {
    if (this.state === "reading" && !this.table?.isWaiting) this.interrupt();
    const [first, ...rest] = forms.split("\n");
    const later: Manner = manner.shows ? { shows: "nothing" } : {};
    this.queue.push({ text: first, isForPrompt: true, ...manner });
    this.queue.push(...rest.map((text) => ({ text, isForPrompt: true, ...later })));
    this.feed();
  }

  interrupt(): void {
    this.queue = [];
    if (this.state !== "running") this.typed.emit({ text: "" });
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
    [this.queue, this.prompt] = [[], AT_TOP];
    this.restarted.emit();
    this.setState("running");
    if (this.falseStarts >= MOST_FALSE_STARTS) {
      return this.remarked.emit(`${remark} It cannot start here. ${ELSEWHERE}`);
    }
    this.remarked.emit(`${remark} Your files are intact, but need loading again.`);
    this.start();
  }

  private hear(event: Event): void {
    if (event[0] === "output") this.printed.emit(event[1]);
    else if (event[0] === "opening") this.reportOpened.emit(event[1]);
    else if (event[0] === "report") this.reported.emit(event[1]);
    else if (event[0] === "names") this.names = new Map(event[1]);
    else if (event[0] === "changes") this.keep(event[1]);
    else if (event[0] === "prompt") this.prompt = event[1];
    else if (event[0] === "game") this.played.emit(tagged(event[1]));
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
    const canBeTaken = (line: Line): boolean => this.state === "ready" || !line.isForPrompt;
    if (this.queue.length > 0 && !this.queue.some(canBeTaken) && this.table?.isWaiting)
      this.queue.unshift({ text: this.table.pause() });
    const index = this.queue.findIndex(canBeTaken);
    if (index < 0) return;
    const [line] = this.queue.splice(index, 1);
    const changes: Changes = [...this.stale].map((name) => [name, this.files.read(name)]);
    this.stale.clear();
    this.remote.type({ line: line.text, changes, origin: line.origin ?? null });
    if (line.text !== null) this.typed.emit(line);
    this.setState("running");
  }

  private setState(state: State): void {
    this.state = state;
    this.stateChanged.emit(state);
  }
}
