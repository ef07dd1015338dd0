// What the page keeps in the browser: an IndexedDB database for each course, at format 1.
//
// A file is a series of versions, and nothing but an old version is ever taken away. So two tabs
// cannot spoil each other's work, and whatever is done to a file can be undone.

import type { Contents } from "../interpreter/messages";
import { Signal } from "../signal";

/** The version of the database. A later format must upgrade this one in `onupgradeneeded`. */
const FORMAT = 1;

export type Cause =
  "typed" | "created" | "added" | "written" | "renamed" | "deleted" | "restored" | "folder";

export interface Version {
  id: string;
  name: string;
  /** In milliseconds since 1970. A file is its latest version. */
  time: number;
  /** Null if the file was deleted. */
  contents: Contents | null;
  cause: Cause;
  /** The name that the file had, if this version has given it another. */
  renamedFrom?: string;
}

interface Stores {
  versions: Version;
  /** What has been typed at the prompt. */
  history: { id: string; time: number; text: string };
  settings: { id: string; value: string | FileSystemDirectoryHandle };
}

const STORES = ["versions", "history", "settings"] satisfies (keyof Stores)[];

export const newId = (): string => crypto.getRandomValues(new Uint32Array(3)).join("-");

function finished<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

export class Storage {
  /** Says why work is not being saved. */
  readonly failed = new Signal<string>();
  hasFailed = false;
  private database: IDBDatabase | null = null;

  readonly name: string;

  /** With no course, it is the database of the general page. */
  constructor(course: string | null) {
    this.name = course === null ? "courselisp" : `courselisp/${course}`;
  }

  async open(): Promise<void> {
    try {
      const request = indexedDB.open(this.name, FORMAT);
      request.onupgradeneeded = () => {
        for (const name of STORES) request.result.createObjectStore(name, { keyPath: "id" });
      };
      const database = (this.database = await finished(request));
      database.onversionchange = () => {
        database.close();
        this.fail(new DOMException("", "VersionError"));
      };
    } catch (error) {
      this.fail(error);
    }
  }

  async all<Name extends keyof Stores>(name: Name): Promise<Stores[Name][]> {
    try {
      const request = this.database?.transaction(name).objectStore(name).getAll();
      return request ? await finished(request) : [];
    } catch (error) {
      this.fail(error);
      return [];
    }
  }

  /** Does all of it or none, and starts at once, since the page may be about to close. */
  write<Name extends keyof Stores>(
    name: Name,
    put: Stores[Name][],
    removed: { id: string }[] = [],
  ): void {
    try {
      const transaction = this.database?.transaction(name, "readwrite");
      if (!transaction) return;
      transaction.onabort = () => this.fail(transaction.error);
      for (const record of put) transaction.objectStore(name).put(record);
      for (const { id } of removed) transaction.objectStore(name).delete(id);
      transaction.commit();
    } catch (error) {
      this.fail(error);
    }
  }

  private fail(error: unknown): void {
    if (this.hasFailed) return;
    this.hasFailed = true;
    const reasons: Record<string, string> = {
      VersionError: "A newer version of this page has been used here, so open that one.",
      QuotaExceededError: "The browser's storage is full.",
    };
    this.failed.emit(
      reasons[(error as Error | null)?.name ?? ""] ?? "The browser refuses storage to this page.",
    );
  }
}

export class Settings {
  private values = new Map<string, Stores["settings"]["value"]>();

  constructor(private storage: Storage) {}

  /** Takes in what other tabs have set. */
  async refresh(): Promise<void> {
    for (const { id, value } of await this.storage.all("settings")) this.values.set(id, value);
  }

  get(id: string): string | undefined {
    const value = this.values.get(id);
    return typeof value === "string" ? value : undefined;
  }

  get folder(): FileSystemDirectoryHandle | null {
    const value = this.values.get("folder");
    return typeof value === "object" ? value : null;
  }

  set(id: string, value: Stores["settings"]["value"]): void {
    this.values.set(id, value);
    this.storage.write("settings", [{ id, value }]);
  }
}
