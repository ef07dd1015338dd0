// One instance of the WebAssembly interpreter, and the system that it runs on.
//
// To wait, the interpreter unwinds its calls into a buffer and returns, and later winds them back
// (Binaryen's Asyncify). That needs nothing of the browser, or of the server that the page is on.

import type { Event as Posted } from "./messages";
import {
  type Answer,
  type Arguments,
  type Event,
  fromJson,
  type Request,
  tagged,
  toJson,
} from "./protocol";

interface Exports {
  memory: WebAssembly.Memory;
  serve(): void;
  dig(levels: number): void;
  asyncify_get_state(): number;
  asyncify_start_unwind(buffer: number): void;
  asyncify_stop_unwind(): void;
  asyncify_start_rewind(buffer: number): void;
  asyncify_stop_rewind(): void;
}

const [UNWINDING, REWINDING] = [1, 2];
const [PAGE_BYTES, BUFFER_PAGES] = [1 << 16, 64];
/** After this much output the program pauses, so that it cannot outrun the page. */
const MOST_OUTPUT = 20_000;
/** What a line costs the page, in characters. */
const LINE_COST = 20;

const [encoder, decoder] = [new TextEncoder(), new TextDecoder("utf-8", { ignoreBOM: true })];

export class Machine {
  private exports!: Exports;
  private buffer = 0;
  private inbox: Uint8Array[] = [];
  private events: Event[] = [];
  private outputCost = 0;
  private isStopWanted = false;
  private wake = (): void => {};
  /** What the interpreter is waiting for, and then what that came to. */
  private awaited: Promise<number> | null = null;
  private result = 0;

  /** `hear` is given the events so far, whenever the interpreter pauses or waits. */
  private constructor(private hear: (events: Event[]) => void) {}

  static async start(
    module: WebAssembly.Module,
    hear: (events: Event[]) => void = () => {},
  ): Promise<Machine> {
    const machine = new Machine(hear);
    const instance = await WebAssembly.instantiate(module, machine.imports());
    machine.exports = instance.exports as unknown as Exports;
    machine.buffer = machine.exports.memory.grow(BUFFER_PAGES) * PAGE_BYTES;
    return machine;
  }

  /** Answers a request that runs no Lisp, and so never waits. */
  ask<Kind extends Request>(kind: Kind, request: Arguments<Kind>): Answer<Kind> {
    this.tell({ [kind]: request });
    this.exports.serve();
    const [[outcome, answer]] = this.events.splice(0);
    if (outcome !== "answer") throw new Error(String(answer));
    return tagged(answer)[1] as Answer<Kind>;
  }

  /** Answers requests until the interpreter traps. */
  async serve(): Promise<never> {
    try {
      for (;;) {
        this.exports.serve();
        if (this.exports.asyncify_get_state() !== UNWINDING) continue;
        this.exports.asyncify_stop_unwind();
        this.flush();
        this.result = (await this.awaited) ?? 0;
        this.exports.asyncify_start_rewind(this.buffer);
      }
    } finally {
      this.flush();
    }
  }

  tell(message: unknown): void {
    this.inbox.push(encoder.encode(toJson(message)));
    this.wake();
  }

  stop(): void {
    this.isStopWanted = true;
    this.wake();
  }

  private flush(): void {
    this.outputCost = 0;
    if (this.events.length > 0) this.hear(this.events.splice(0));
  }

  private takeStop(): boolean {
    const wasWanted = this.isStopWanted;
    this.isStopWanted = false;
    return wasWanted;
  }

  /** An import that waits is called twice: to unwind, and again for its result. */
  private suspend(work: () => Promise<number>): number {
    if (this.exports.asyncify_get_state() === REWINDING) {
      this.exports.asyncify_stop_rewind();
      return this.result;
    }
    this.awaited = work();
    const bounds = [this.buffer + 8, this.buffer + BUFFER_PAGES * PAGE_BYTES];
    new Uint32Array(this.exports.memory.buffer, this.buffer, 2).set(bounds);
    this.exports.asyncify_start_unwind(this.buffer);
    return 0;
  }

  private async pause(ms: number): Promise<number> {
    await new Promise<void>((resolve) => {
      if (ms > 0) return void setTimeout(resolve, ms);
      // A timer takes at least 4 ms.
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve(port1.close());
      port2.postMessage(null);
    });
    return Number(this.takeStop());
  }

  private wait(): number {
    const isRewinding = this.exports.asyncify_get_state() === REWINDING;
    if (this.inbox.length > 0 && !isRewinding) return this.inbox[0].length;
    return this.suspend(async () => {
      if (!this.isStopWanted) await new Promise<void>((resolve) => (this.wake = resolve));
      return this.inbox.length === 0 && this.takeStop() ? -1 : this.inbox[0].length;
    });
  }

  private show(text: string, isError: boolean): boolean {
    const last = this.events.at(-1);
    if (last?.[0] === "output" && last[1].isError === isError) last[1].text += text;
    else this.events.push(["output", { text, isError }]);
    this.outputCost += text.length + (text.includes("\n") ? LINE_COST : 0);
    return this.outputCost > MOST_OUTPUT;
  }

  private canDig(levels: number): boolean {
    try {
      this.exports.dig(levels);
      return true;
    } catch {
      return false;
    }
  }

  private imports(): WebAssembly.Imports {
    // Addresses arrive as signed numbers.
    const bytes = (start: number, length: number): Uint8Array =>
      new Uint8Array(this.exports.memory.buffer, start >>> 0, length >>> 0);
    const text = (start: number, length: number): string => decoder.decode(bytes(start, length));
    return {
      system: {
        uptime_ms: () => performance.now(),
        unix_ms: () => Date.now(),
        minutes_behind_utc: (ms: number) => new Date(ms).getTimezoneOffset(),
        random: () => Math.random(),
        pause: (ms: number) => this.suspend(() => this.pause(ms)),
        can_dig: (levels: number) => this.canDig(levels),
      },
      page: {
        wait: () => this.wait(),
        take: (start: number) => {
          const [message] = this.inbox.splice(0, 1);
          bytes(start, message.length).set(message);
        },
        post: (start: number, length: number) =>
          this.events.push(tagged(fromJson<Posted>(text(start, length)))),
        show: (start: number, length: number, isError: number) =>
          this.show(text(start, length), isError !== 0),
      },
    };
  }
}
