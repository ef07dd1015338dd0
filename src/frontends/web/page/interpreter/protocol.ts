// How the messages of messages.ts travel between the page and the interpreter.

import type * as Declared from "./messages";
import type { Contents } from "./messages";

/** A message is an object with one key, which is its kind. */
type Kinds<Message> = Message extends unknown ? keyof Message : never;
type Body<Message, Kind extends PropertyKey> =
  Message extends Record<Kind, infer Found> ? Found : never;
/** The same as a pair, which is easier to tell apart. */
export type Tagged<Message> = {
  [Kind in Kinds<Message>]: [Kind, Body<Message, Kind>];
}[Kinds<Message>];

export const tagged = <Message extends object>(message: Message): Tagged<Message> =>
  Object.entries(message)[0] as Tagged<Message>;

export type Request = Kinds<Declared.Request>;
export type Arguments<Kind extends Request> = Body<Declared.Request, Kind>;
export type Answer<Kind extends Request> = Body<Declared.Answer, Kind>;
export type Event = Tagged<Declared.Event>;
export type EventBody<Kind extends Kinds<Declared.Event>> = Body<Declared.Event, Kind>;

export type Folder = Arguments<"zip">["files"];
/** A file with no contents has been removed. */
export type Changes = [name: string, contents: Contents | null][];
export type Token = Answer<"tokens">[number];
export type Report = EventBody<"report">;

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return bytes;
}

const toBase64 = (bytes: Uint8Array): string =>
  btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

export function toJson(message: unknown): string {
  return JSON.stringify(message, (_, value: unknown) => {
    if (value instanceof Uint8Array) return { base64: toBase64(value) };
    // Half of a surrogate pair is no character to Rust.
    return typeof value === "string" ? value.toWellFormed() : value;
  });
}

export function fromJson<T>(json: string): T {
  const revive = (_: string, value: { base64?: string } | null): unknown =>
    value?.base64 === undefined ? value : fromBase64(value.base64);
  return JSON.parse(json, json.includes('"base64"') ? revive : undefined) as T;
}
