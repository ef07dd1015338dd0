// The student's files: the starters, under whatever has been saved.

import type { Contents } from "../interpreter/messages";
import type { Changes, Folder } from "../interpreter/protocol";
import { Signal } from "../signal";
import { type Cause, newId, type Storage, type Version } from "./storage";

/** Typing goes into one version for this long, before the next is begun. */
const AMENDING_MS = 60_000;
/** Typing that removes more characters than this at once begins a version too. */
const MOST_AMENDED_AWAY = 20;
/** Beyond either of these, a file's oldest versions go. Its last two always stay. */
const [MOST_VERSIONS, MOST_SIZE] = [200, 20 << 20];

export class Files {
  /** The names of those that have changed, in this tab or another. */
  readonly changed = new Signal<string[]>();
  /** Oldest first. */
  private versions = new Map<string, Version[]>();
  /** When this tab began each of its versions. */
  private begun = new Map<string, number>();
  private otherTabs: BroadcastChannel;

  constructor(
    private storage: Storage,
    readonly starters: Map<string, Contents>,
  ) {
    this.otherTabs = new BroadcastChannel(`${storage.name} files`);
    this.otherTabs.onmessage = ({ data }: MessageEvent<Version[]>) => this.merge(data);
    // A tab that was put to sleep has missed its messages.
    document.addEventListener("visibilitychange", () => document.hidden || void this.refresh());
  }

  async refresh(): Promise<void> {
    this.merge(await this.storage.all("versions"));
  }

  read(name: string): Contents | null {
    const latest = this.history(name).at(-1);
    return latest ? latest.contents : (this.starters.get(name) ?? null);
  }

  history(name: string): Version[] {
    return this.versions.get(name) ?? [];
  }

  /** The same, with the versions that it had under its earlier names. */
  lineage(name: string, until = Infinity): Version[] {
    const versions = this.history(name).filter(({ time }) => time < until);
    const earlier = versions.flatMap(({ renamedFrom, time }) =>
      renamedFrom ? this.lineage(renamedFrom, time) : [],
    );
    return [...new Set([...earlier, ...versions])].sort((a, b) => a.time - b.time);
  }

  /** What a file is called now, if it has been renamed. */
  successor(name: string): string | undefined {
    const last = this.history(name).at(-1);
    const isHeir = ({ renamedFrom, time }: Version): boolean =>
      renamedFrom === name && time === last?.time;
    return last?.contents === null
      ? this.everyName().find((other) => this.history(other).some(isHeir))
      : undefined;
  }

  /** When it last changed. That is 0 for a starter. */
  time(name: string): number {
    return this.history(name).at(-1)?.time ?? 0;
  }

  /** Whether it holds anything that its starter does not. */
  isWork(name: string): boolean {
    return this.read(name) !== null && !areSame(this.read(name), this.starters.get(name) ?? null);
  }

  /** The name as it is listed, since most disks take `Q2.lisp` and `q2.lisp` for one file. */
  spelling(name: string): string {
    const known = [...this.names(), ...this.starters.keys()];
    return known.includes(name)
      ? name
      : (known.find((other) => other.toLowerCase() === name.toLowerCase()) ?? name);
  }

  /** Returns a function that says how the files differ from those of now. It is empty if not. */
  basis(): () => string {
    const inputs = (): Folder =>
      this.all().filter(([name]) => !/\.(html?|transcript)$/i.test(name));
    const then = new Map(inputs());
    return () => {
      const names = new Set([...then.keys(), ...inputs().map(([name]) => name)]);
      const changed = [...names].filter(
        (name) => !areSame(then.get(name) ?? null, this.read(name)),
      );
      return changed.length > 0 ? `${changed.join(", ")} changed after this was made.` : "";
    };
  }

  names(): string[] {
    return this.everyName().filter((name) => this.read(name) !== null);
  }

  deletedNames(): string[] {
    return this.everyName().filter((name) => this.read(name) === null && !this.successor(name));
  }

  all(): Folder {
    return this.names().map((name) => [name, this.read(name) ?? ""]);
  }

  /** The text of each Lisp file. */
  programs(): [name: string, text: string][] {
    return this.all().flatMap(([name, text]) =>
      isLisp(name) && typeof text === "string" ? [[name, text] as [string, string]] : [],
    );
  }

  /** Returns the changes that would undo these. */
  change(changes: Changes, cause: Cause): Changes {
    const undoing: Changes = changes.map(([name]) => [name, this.read(name)]);
    this.add(changes.map(([name, contents]) => this.nextVersion(name, contents, cause)));
    return undoing;
  }

  rename(old: string, name: string): Changes {
    const undoing: Changes = [old, name].map((each) => [each, this.read(each)]);
    const made = [
      this.nextVersion(name, this.read(old), "renamed"),
      this.nextVersion(old, null, "renamed"),
    ];
    const time = Math.max(...made.map((version) => version.time));
    this.add([
      { ...made[0], time, renamedFrom: old },
      { ...made[1], time },
    ]);
    return undoing;
  }

  add(made: Version[]): void {
    this.merge(made);
    this.storage.write(
      "versions",
      made,
      made.flatMap(({ name }) => this.prune(name)),
    );
    this.otherTabs.postMessage(made);
  }

  private everyName(): string[] {
    const saved = [...this.versions.keys()].sort((a, b) => a.localeCompare(b));
    return [...new Set([...this.starters.keys(), ...saved])];
  }

  private nextVersion(name: string, contents: Contents | null, cause: Cause): Version {
    const last = this.history(name).at(-1);
    const age = Date.now() - (this.begun.get(last?.id ?? "") ?? -Infinity);
    const [old, now] = [last?.contents, contents];
    const amends =
      last?.cause === cause &&
      typeof old === "string" &&
      typeof now === "string" &&
      (cause === "typed"
        ? age < AMENDING_MS && removedLength(old, now) <= MOST_AMENDED_AWAY
        : cause === "written" && age < Infinity && now.startsWith(old));
    const id = amends ? last.id : newId();
    if (!amends) this.begun.set(id, Date.now());
    // The clock may have been put back.
    return { id, name, time: Math.max(Date.now(), (last?.time ?? 0) + 1), contents, cause };
  }

  private merge(versions: Version[]): void {
    const names = new Set<string>();
    for (const version of versions) {
      const all = this.history(version.name);
      if (all.some(({ id, time }) => id === version.id && time >= version.time)) continue;
      const merged = [...all.filter(({ id }) => id !== version.id), version];
      this.versions.set(
        version.name,
        merged.sort((a, b) => a.time - b.time || a.id.localeCompare(b.id)),
      );
      names.add(version.name);
    }
    if (names.size > 0) this.changed.emit([...names]);
  }

  private prune(name: string): Version[] {
    const [all, pruned] = [this.history(name), [] as Version[]];
    const size = (): number => all.reduce((sum, { contents }) => sum + (contents?.length ?? 0), 0);
    while (all.length > MOST_VERSIONS || (all.length > 2 && size() > MOST_SIZE))
      pruned.push(...all.splice(0, 1));
    return pruned;
  }
}

export const isLisp = (name: string): boolean => /\.(lisp|lsp|cl)$/i.test(name);

export function areSame(a: Contents | null, b: Contents | null): boolean {
  if (a instanceof Uint8Array && b instanceof Uint8Array)
    return a.length === b.length && a.every((byte, index) => byte === b[index]);
  return a === b;
}

/** The one replacement that makes `now` of `old`. It keeps their common start and end. */
export function difference(old: string, now: string): { from: number; to: number; insert: string } {
  const most = Math.min(old.length, now.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === now[start]) start++;
  while (start + end < most && old.at(-1 - end) === now.at(-1 - end)) end++;
  return { from: start, to: old.length - end, insert: now.slice(start, now.length - end) };
}

function removedLength(old: string, now: string): number {
  const { from, to } = difference(old, now);
  return to - from;
}
