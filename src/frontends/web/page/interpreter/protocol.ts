// What the page and the interpreter say to each other. The other side is ../../mod.rs.

export type Contents = string | Uint8Array<ArrayBuffer>;
export type Folder = [name: string, contents: Contents][];
/** A file with no contents has been removed. */
export type Changes = [name: string, contents: Contents | null][];

/** Both count from 1, and columns count characters. */
export interface Point {
  line: number;
  column: number;
}

export interface Place {
  source: string;
  point: Point;
}

export interface Span {
  source: string;
  start: Point;
  end: Point;
  first_line: string;
}

export interface Finding {
  severity: "Error" | "Warning" | "Note";
  kind: string;
  message: string;
  span: Span | null;
  hint: string | null;
  mend: { numbers: { start: number; end: number }; lines: string[] }[];
}

export interface Report {
  text: string;
  calls: { line: string; variables: { name: string; value: string }[] }[];
}

export type Token = [from: number, to: number, look: string, partner: number | null];
export type Description = { html: string } | { usage: string; text: string | null };
export type Rows = { piece: string; wins: boolean }[][];

export interface PublicChecks {
  name: string;
  submitted: string[];
}

export interface PartMarks {
  name: string;
  marks: number;
  score: number;
  isHidden: boolean;
  isByHand: boolean;
  examples: number;
  passes: number;
  unchecked: number;
  forfeits: boolean;
  remarks: string;
  failures: string[];
}

export interface Marks {
  notes: string[];
  loading: string;
  parts: PartMarks[];
}

export interface Rating {
  /** The first row names the columns, as in `arena --csv`. */
  table: string[][];
  mistakes: { depth: number; remark: string; form: string }[];
  failures: string;
  page: string;
}

type Nothing = Record<string, never>;

/** Each request's arguments, and its answer. */
interface Requests {
  tokens: [{ text: string }, Token[]];
  cursor: [
    { before: string; margin: number },
    { isWhole: boolean; indentation: number | null; operators: string[] },
  ];
  form: [{ before: string; after: string }, [from: number, to: number] | null];
  margins: [{ text: string }, [line: number, length: number, spaces: number][]];
  complete: [
    { before: string; names: string[]; files: string[]; texts: string[] },
    { from: number; words: string[] },
  ];
  describe: [{ name: string; texts: string[] }, Description | null];
  definitions: [{ text: string }, string[]];
  reference: [Nothing, { names: string[]; html: string }[]];
  board: [{ text: string }, Rows];
  unpack: [{ name: string; contents: Contents }, { files: Folder; refusals: string[] }];
  zip: [{ files: Folder }, Contents];
  check: [{ files: Folder; file: string }, Finding[]];
  mark: [{ files: Folder; checks: PublicChecks }, Marks];
  rate: [{ files: Folder; file: string; deepest: number }, null];
  prompt: [Nothing, null];
}

export type Request = keyof Requests;
export type Arguments<Kind extends Request> = Requests[Kind][0];
export type Answer<Kind extends Request> = Requests[Kind][1];

/** What the prompt is given each time that it waits. No line is the end of input. */
export interface Input {
  line: string | null;
  changes: Changes;
  origin?: Place;
}

export type Event =
  | ["answer", unknown]
  | ["refusal", string]
  | ["panic", string]
  | ["output", { text: string; isError: boolean }]
  | ["report", Report]
  | ["names", [name: string, usage: string | null][]]
  | ["prompt", { stoppedAt: Span | null; canStep: boolean }]
  | ["waiting", { isForForm: boolean }]
  | ["changes", Changes]
  | ["progress", { depth: number; done: number; of: number }]
  | ["rating", Rating];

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
