// Replaces the global timers and clocks, so that a minute's deadline takes no time and every run is the same.

const realSetTimeout = setTimeout;
const REAL_PATIENCE_MS = 2000;

export class VirtualClock {
  now = 1_800_000_000_000;
  #timers = new Map();
  #made = 0;

  /** Runs `work` with this clock as the global one, and `random` as Math.random. */
  async installedFor(random, work) {
    const replacements = [
      [globalThis, "setTimeout", (action, ms, ...args) => this.#set(() => action(...args), ms, true)],
      [globalThis, "clearTimeout", (id) => this.#timers.delete(id)],
      [Date, "now", () => this.now],
      [Math, "random", random],
    ];
    const originals = replacements.map(([owner, name]) => [owner, name, owner[name]]);
    for (const [owner, name, value] of replacements) owner[name] = value;
    try {
      return await work();
    } finally {
      for (const [owner, name, value] of originals) owner[name] = value;
    }
  }

  #set(action, ms = 0, global = false) {
    this.#timers.set(++this.#made, { due: this.now + Math.max(ms, 0), action, global });
    return this.#made;
  }

  /** A wait of the simulation's own. */
  sleep(ms) {
    return new Promise((resolve) => this.#set(resolve, ms));
  }

  /** How many timers that were set through the global `setTimeout` are still to fire. */
  get clientTimers() {
    return [...this.#timers.values()].filter(({ global }) => global).length;
  }

  /** Fires timers in order until `promise` has settled and none is left. Throws if it hangs. */
  async runUntil(promise) {
    let settled = false;
    const settling = promise
      .then(
        () => {},
        () => {},
      )
      .then(() => (settled = true));
    for (;;) {
      await new Promise(setImmediate);
      if (this.#fireNext()) continue;
      if (settled) return promise;
      // Only work off the main thread, such as a digest, can still move things on.
      for (let waited = 0; !settled && this.#timers.size === 0; waited++) {
        if (waited === REAL_PATIENCE_MS) throw new Error("hung: nothing is left that could settle it");
        await Promise.race([settling, new Promise((resolve) => realSetTimeout(resolve, 1))]);
      }
    }
  }

  #fireNext() {
    let next;
    for (const entry of this.#timers) if (!next || entry[1].due < next[1].due) next = entry;
    if (!next) return false;
    const [id, { due, action }] = next;
    this.#timers.delete(id);
    this.now = due;
    action();
    return true;
  }
}
