/** Something that happens, and those who want to hear of it. */
export class Signal<T = void> {
  private listeners: ((value: T) => void)[] = [];

  /** Returns what stops the listening. */
  listen(listener: (value: T) => void): () => void {
    this.listeners.push(listener);
    return () => (this.listeners = this.listeners.filter((other) => other !== listener));
  }

  emit(value: T): void {
    for (const listener of this.listeners) listener(value);
  }
}
