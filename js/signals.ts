// Watches callers' signals with one listener each, however many calls share them.

type Callback = (reason: unknown) => void;

const watchers = new WeakMap<AbortSignal, { callbacks: Set<Callback>; listener(): void }>();

/** Calls `callback` when `signal` fires, or now if it has. Returns the function that stops watching. */
export function onAbort(signal: AbortSignal | undefined, callback: Callback): (() => void) | undefined {
  if (signal?.aborted) callback(signal.reason);
  if (!signal || signal.aborted) return undefined;
  let watcher = watchers.get(signal);
  if (!watcher) {
    const callbacks = new Set<Callback>();
    watcher = { callbacks, listener: () => callbacks.forEach((each) => each(signal.reason)) };
    watchers.set(signal, watcher);
    signal.addEventListener("abort", watcher.listener);
  }
  const { callbacks, listener } = watcher;
  callbacks.add(callback);
  return () => {
    if (!callbacks.delete(callback) || callbacks.size > 0) return;
    signal.removeEventListener("abort", listener);
    watchers.delete(signal);
  };
}
