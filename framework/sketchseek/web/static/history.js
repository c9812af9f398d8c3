const MAX_STEPS = 500;

/** A list with undo and redo. It is replaced and never changed in place; each time, "change" fires. */
export class History extends EventTarget {
  #states = [[]];
  #position = 0;

  get items() {
    return this.#states[this.#position];
  }

  get canUndo() {
    return this.#position > 0;
  }

  get canRedo() {
    return this.#position < this.#states.length - 1;
  }

  push(items) {
    this.#states = [...this.#states.slice(0, this.#position + 1), items].slice(-MAX_STEPS);
    this.#go(this.#states.length - 1);
  }

  undo() {
    if (this.canUndo) this.#go(this.#position - 1);
  }

  redo() {
    if (this.canRedo) this.#go(this.#position + 1);
  }

  #go(position) {
    this.#position = position;
    this.dispatchEvent(new Event("change"));
  }
}
