// The script of a worker, which holds one machine.

import { Machine } from "./machine";
import type { Event } from "./protocol";

export type Order = ["start", WebAssembly.Module] | ["tell", unknown] | ["stop"] | ["ping"];

let machine: Promise<Machine>;

const post = (events: Event[]): void => postMessage(events);
const die = (cause: unknown): void => post([["panic", String(cause)]]);

onmessage = async ({ data: order }: MessageEvent<Order>) => {
  // Any message at all tells the page that this worker is alive.
  post([]);
  if (order[0] === "start") {
    machine = Machine.start(order[1], post).then((own) => {
      own.serve().catch(die);
      return own;
    });
    machine.catch(die);
  } else if (order[0] === "tell") (await machine).tell(order[1]);
  else if (order[0] === "stop") (await machine).stop();
};
