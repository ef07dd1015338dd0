// A test in ../../messages.rs writes this file.
/* eslint-disable */

export type Request = { "tokens": { text: string, } } | { "cursor": { before: string, margin: number, } } | { "form": { before: string, after: string, } } | { "margins": { text: string, } } | { "complete": { before: string, names: Array<string>, files: Array<string>, texts: Array<string>, } } | { "describe": { name: string, texts: Array<string>, } } | { "definitions": { text: string, } } | { "reference": Record<symbol, never> } | { "decode": { contents: Contents, } } | { "unpack": { name: string, contents: Contents, } } | { "zip": { files: Array<[string, Contents]>, } } | { "check": { files: Array<[string, Contents]>, file: string, } } | { "mark": { files: Array<[string, Contents]>, checks: PublicChecks, } } | { "rate": { files: Array<[string, Contents]>, file: string, deepest: number, } } | { "prompt": Record<symbol, never> };

export type Answer = { "tokens": Array<[number, number, string, number | null]> } | { "cursor": { isWhole: boolean, indentation: number | null, operators: Array<string>, } } | { "form": [number, number] | null } | { "margins": Array<[number, number, number]> } | { "complete": { from: number, words: Array<string>, } } | { "describe": Description | null } | { "definitions": Array<string> } | { "reference": Array<Topic> } | { "decode": Contents } | { "unpack": { files: Array<[string, Contents]>, refusals: Array<string>, } } | { "zip": Contents } | { "check": Array<Finding> } | { "mark": { notes: Array<string>, loading: string, parts: Array<PartMarks>, } } | { "rate": string | null } | { "prompt": null };

export type Input = { 
/**
 * `None` is the end of input.
 */
line: string | null, changes: Array<[string, Contents | null]>, 
/**
 * Where the form that starts on this line stands in a file.
 */
origin: Place | null, };

export type Event = { "answer": Answer } | { "refusal": string } | { "panic": string } | { "output": { text: string, isError: boolean, } } | { "opening": string } | { "report": { text: string, calls: Array<FailedCall>, } } | { "names": Array<[string, string | null]> } | { "prompt": { isAtTop: boolean, isNewStop: boolean, stoppedAt: Span | null, canStep: boolean, } } | { "waiting": { isForForm: boolean, } } | { "changes": Array<[string, Contents | null]> } | { "game": GameEvent } | { "loading": string } | { "progress": { depth: number, done: number, of: number, } } | { "rating": { table: Array<Array<string>>, mistakes: Array<Mistake>, failures: string, page: string, } };

export type Description = { html: string, } | { usage: string, text: string | null, };

export type Topic = { names: Array<string>, html: string, 
/**
 * The forms of each of its transcripts.
 */
examples: Array<string>, };

export type Finding = { severity: Severity, kind: string, message: string, span: Span | null, hint: string | null, mend: Array<MendedLines>, };

export type PartMarks = { name: string, marks: number, score: number, isHidden: boolean, isByHand: boolean, examples: number, passes: number, unchecked: number, forfeits: boolean, remarks: string, failures: Array<FailedExample>, };

export type FailedExample = { report: string, 
/**
 * What tries it at the prompt: the set-up that it needs, and then its own form.
 */
forms: string, };

export type GameEvent = { "playing": { 
/**
 * The file whose `static` the machine uses. `None` is the built-in heuristic.
 */
file: string | null, line: number | null, 
/**
 * The score that it gives every position, if it is a stub.
 */
constant: string | null, depth: number | null, 
/**
 * The name of the function that takes this game up again.
 */
resumer: string, } } | { "position": { columns: Array<Array<Cell>> | null, turn: Turn, } } | { "scores": Array<MoveScore> } | { "hint": string } | { "refusal": string };

export type Turn = "human" | "machine" | "won" | "lost" | "drawn" | "abandoned";

export type Cell = { piece: string, wins: boolean, };

export type MoveScore = { name: string, score: string, chosen: boolean | null, };

export type Edition = { 
/**
 * What the browser keeps the student's work under. The page of no course has none.
 */
id: string | null, title: string | null, 
/**
 * Whether any assignment is about Connect-4.
 */
hasGame: boolean, 
/**
 * What a student finds on the first visit.
 */
starters: Array<[string, Contents]>, course: Array<CourseFile>, checks: Array<PublicChecks>, };

export type CourseFile = { 
/**
 * Whether the assignments build on it, so that it is worth a place in the list.
 */
isUsed: boolean, name: string, summary: string, text: string, };

export type PublicChecks = { name: string, submitted: Array<string>, text: string, supplied: Array<[string, Contents]>, };

export type Contents = string | Uint8Array<ArrayBuffer>;

export type FailedCall = { line: string, variables: Array<Reading>, };

export type Mistake = { depth: number, remark: string, 
/**
 * The call of `why` that explains it.
 */
form: string, };

export type MendedLines = { numbers: { start: number, end: number, }, lines: Array<string>, };

export type Reading = { name: string, value: string, };

export type Severity = "Error" | "Warning" | "Note";

export type Span = { 
/**
 * What the text is called: a file's name, or the prompt.
 */
source: string, start: Point, 
/**
 * Just past the last character.
 */
end: Point, 
/**
 * The whole line that the span starts on.
 */
first_line: string, };

export type Place = { source: string, point: Point, };

export type Point = { line: number, column: number, };
