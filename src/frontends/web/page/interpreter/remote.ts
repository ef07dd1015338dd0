// A worker as the page sees it: it answers requests, or else is found to have died.

import type { Input } from "./messages";
import { type Answer, type Arguments, type Event, type Request, tagged } from "./protocol";
import type { Order } from "./worker";

/** The build puts the text of worker.ts here. */
declare const WORKER_SCRIPT: string;

const PING_MS = 500;
/** How many pings may go unanswered. One that is computing may be deep in a collection. */
const PATIENCE = { idle: 6, busy: 40 };

const script = URL.createObjectURL(new Blob([WORKER_SCRIPT], { type: "text/javascript" }));

export class Remote {
  /** False once it has died or been ended. */
  isAlive = true;
  private worker = new Worker(script);
  private pending: { resolve: (answer: never) => void; reject: (error: Error) => void }[] = [];
  private watchdog = setInterval(() => this.ping(), PING_MS);
  private missedPings = 0;
  private state: "idle" | "told" | "busy" = "busy";

  constructor(
    module: WebAssembly.Module,
    private hear: (event: Event) => void = () => {},
  ) {
    this.worker.onmessage = ({ data }: MessageEvent<Event[]>) => {
      this.missedPings = 0;
      if (this.state === "told") this.state = "busy";
      for (const event of data) if (this.isAlive) this.handle(event);
    };
    this.worker.onerror = (error) => {
      error.preventDefault();
      this.end(error.message || "it could not be started");
    };
    this.order(["start", module]);
  }

  /** Requests are answered in turn. */
  ask<Kind extends Request>(kind: Kind, request: Arguments<Kind>): Promise<Answer<Kind>> {
    this.tell({ [kind]: request });
    return new Promise((resolve, reject) => this.pending.push({ resolve, reject }));
  }

  type(input: Input): void {
    this.tell(input);
  }

  stop(): void {
    this.order(["stop"]);
  }

  /** Each request that is still unanswered fails, with this reason. */
  end(reason = "it was stopped"): void {
    this.isAlive = false;
    this.worker.terminate();
    clearInterval(this.watchdog);
    for (const { reject } of this.pending.splice(0)) reject(new Error(reason));
  }

  private tell(message: unknown): void {
    if (this.state === "idle") this.state = "told";
    this.order(["tell", message]);
  }

  private order(order: Order): void {
    this.worker.postMessage(order);
  }

  private ping(): void {
    const patience = this.state === "busy" ? PATIENCE.busy : PATIENCE.idle;
    if (++this.missedPings > patience) this.end("it stopped answering");
    else this.order(["ping"]);
  }

  private handle(event: Event): void {
    if (event[0] === "waiting") this.state = "idle";
    if (event[0] === "panic") this.end(event[1]);
    else if (event[0] === "answer") this.pending.shift()?.resolve(tagged(event[1])[1] as never);
    else if (event[0] === "refusal") this.pending.shift()?.reject(new Error(event[1]));
    else this.hear(event);
  }
}

/** A worker for work on the side, which is started when it is needed. */
export class Helper {
  private remote: Remote | null = null;

  constructor(
    private module: WebAssembly.Module,
    private hear?: (event: Event) => void,
  ) {}

  ask<Kind extends Request>(kind: Kind, request: Arguments<Kind>): Promise<Answer<Kind>> {
    if (!this.remote?.isAlive) this.remote = new Remote(this.module, this.hear);
    return this.remote.ask(kind, request);
  }

  /** Stops its work at once, and gives back its memory. */
  end(): void {
    this.remote?.end();
  }
}
