// Runs the wasm's futures, and is the only way into the wasm.
//
// Each future is polled from the continuation of a promise that it awaits itself. So it keeps its caller's async
// context and, in Workers, its own request; there is no queue that requests share.

import { load } from "mayfly:loader";
import { __wbg_reset_state, discard, initSync, poll } from "mayfly:wasm";
import { toError, type ErrorFields } from "./error.js";

type Action = () => void;

interface Task {
  /** Zero once the future is gone. */
  pointer: number;
  resolve(value: unknown): void;
  reject(failure: unknown): void;
  /** When its deadline timer is due. A task that is still here long after has lost its request. */
  lease: number;
  /** A sweep has found it overdue. */
  suspect: boolean;
  /** What its guards would have done, had it not been reclaimed from another request. */
  owed?: Action[];
}

/** A promise as Rust sees it: pending (0), fulfilled (1) or rejected (2). */
interface Watched {
  state: 0 | 1 | 2;
  value: unknown;
}

const SWEEP_INTERVAL_MS = 1000;
/** For a task that has yet to set its deadline timer. */
const FIRST_LEASE_MS = 60_000;
/** Elsewhere an overdue task means a machine that has slept, and it is about to run. */
const DROPS_REQUESTS = "WebSocketPair" in globalThis;

const tasks = new Set<Task>();
/** What live guards will do when they drop: abort a fetch, clear a timer. */
const held = new Set<Action>();
const resolved = Promise.resolve();
/** The task being polled. Rust calls the imports that use it at no other time. */
let current: Task;
let reclaiming: Task | undefined;
let loaded = false;
/** Callbacks can call back in, and the instance is replaced only when none of its frames is on the stack. */
let depth = 0;
let trap: ErrorFields | undefined;
let lastSweep = 0;

function guarded<T>(work: () => T): T | { failure: ErrorFields } {
  if (trap) return { failure: trap };
  depth++;
  try {
    if (!loaded) initSync({ module: load() });
    loaded = true;
    return work();
  } catch (thrown) {
    const cause = thrown instanceof Error ? thrown : undefined;
    trap = { kind: "internal", reason: `the wasm instance failed: ${cause?.message}`, retryable: true, cause };
    return { failure: trap };
  } finally {
    if (--depth === 0 && trap) recover(trap);
  }
}

/** Clients and scopes are plain objects on this side, so they work on with a new instance. */
function recover(failure: ErrorFields) {
  const [lost, actions] = [[...tasks], [...held]];
  tasks.clear();
  held.clear();
  trap = undefined;
  if (loaded) __wbg_reset_state();
  for (const task of lost) {
    task.pointer = 0;
    task.reject(failure);
  }
  for (const action of actions) action();
}

/** Calls an export, and throws its failure or a trap as an `McpError`. */
export function enter<T>(call: () => { value: T; failure?: ErrorFields }): T {
  const returned = guarded(call);
  if (returned.failure) throw toError(returned.failure);
  return (returned as { value: T }).value;
}

/** Workers drops a finished request's pending work without a word. Later activity frees what it left. */
export function sweep() {
  if (!DROPS_REQUESTS || depth > 0) return;
  const now = Date.now();
  if (Math.abs(now - lastSweep) < SWEEP_INTERVAL_MS) return;
  lastSweep = now;
  for (const task of tasks) {
    // Twice in a row: a timer that is merely late gets a second to fire.
    if (task.suspect && task.lease < now) reclaim(task);
    task.suspect = task.lease < now;
  }
}

/** Its promise is left alone, since settling it would run a dead request's code in this one. */
function reclaim(task: Task) {
  const { pointer } = task;
  tasks.delete(task);
  task.pointer = 0;
  task.owed = [];
  reclaiming = task;
  guarded(() => discard(pointer));
  reclaiming = undefined;
}

function run(task: Task) {
  if (task.pointer) {
    current = task;
    task.suspect = false;
    guarded(() => poll(task.pointer));
    // Or its result would be kept alive.
    current = undefined as never;
  } else if (task.owed) {
    // Its request was alive after all.
    for (const action of task.owed.splice(0)) action();
    task.reject({ kind: "timeout", reason: "the call's timers did not run in time", retryable: true });
  }
}

// The imports of src/host/task/driven.rs.

export function drive(pointer: number): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const task: Task = { pointer, resolve, reject, lease: lastSweep + FIRST_LEASE_MS, suspect: false };
    tasks.add(task);
    void resolved.then(() => run(task));
  });
}

export function finish(fulfilled: number, value: unknown) {
  tasks.delete(current);
  current.pointer = 0;
  if (fulfilled) current.resolve(value);
  else current.reject(value);
}

export function watch(promise: unknown): Watched {
  const task = current;
  const watched: Watched = { state: 0, value: undefined };
  const settle = (state: 1 | 2) => (value: unknown) => {
    watched.state = state;
    watched.value = value;
    run(task);
  };
  Promise.resolve(promise).then(settle(1), settle(2));
  return watched;
}

export const progress = (watched: Watched) => watched.state;

export function hold(action: Action) {
  held.add(action);
}

export function release(action: Action, perform: number) {
  held.delete(action);
  if (!perform) return;
  if (reclaiming) reclaiming.owed?.push(action);
  else action();
}

export function extendLease(ms: number) {
  if (DROPS_REQUESTS) current.lease = Date.now() + ms;
}
