export class Listeners<Value = void> {
  readonly #all = new Set<(value: Value) => void>();

  /** Gives a function that removes it. */
  add(listener: (value: Value) => void): () => void {
    this.#all.add(listener);
    return () => void this.#all.delete(listener);
  }

  tell(value: Value): void {
    for (const listener of this.#all) listener(value);
  }
}
