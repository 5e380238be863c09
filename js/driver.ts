// Runs the wasm's futures, and is the only way into the wasm.
//
// Each future is polled from the continuation of a promise that it awaits itself. So it keeps its caller's async
// context and, in Workers, its own request; there is no queue that requests share.

import { load } from "mayfly:loader";
import { __wbg_reset_state, discard, initSync, poll } from "mayfly:wasm";
import { toError, type ErrorFields } from "./error.js";
import { handled, ignore } from "./promises.js";
import { Slots } from "./slots.js";

type Action = () => void;

interface Task {
  /** Zero once the future is gone. */
  pointer: number;
  /** In `tasks`. */
  place: number;
  promise: Promise<unknown>;
  resolve(value: unknown): void;
  reject(failure: unknown): void;
  /** How many promises it has waited for, which numbers them. */
  waits: number;
  /** When its deadline timer is due. A task that is still here long after has lost its request. */
  lease: number;
  /** A sweep has found it overdue. */
  suspect: boolean;
  /** What its guards would have done, had it not been reclaimed from another request. */
  owed?: Action[];
}

/** After this many promises a task's numbers begin again, but for the first: a job waits for its stop signal throughout. */
const MAX_WAITS = 1e9;
const SWEEP_INTERVAL_MS = 1000;
/** For a task that has yet to set its deadline timer. */
const FIRST_LEASE_MS = 60_000;
/** Elsewhere an overdue task means a machine that has slept, and it is about to run. */
const DROPS_REQUESTS = "WebSocketPair" in globalThis;

let tasks = new Slots<Task>();
/** What live guards will do when they drop: abort a fetch, clear a timer. */
let held = new Slots<Action>();
const resolved = Promise.resolve();
/** The task being polled. Rust calls the imports that use it at no other time. */
let current: Task;
let reclaiming: Task | undefined;
let loaded = false;
/** Callbacks can call back in, and the instance is replaced only when none of its frames is on the stack. */
let depth = 0;
let trap: ErrorFields | undefined;
/** Why the latest export failed. They do not throw, so that whatever is thrown is a trap. */
let failed: ErrorFields | undefined;
let lastSweep = 0;

/** Returns nothing if the wasm traps, and sets `failed`. */
function guarded<T>(work: () => T): T | undefined {
  if (trap) return void (failed = trap);
  depth++;
  try {
    if (!loaded) initSync({ module: load() });
    loaded = true;
    return work();
  } catch (thrown) {
    const cause = thrown instanceof Error ? thrown : undefined;
    trap = { kind: "internal", reason: `the wasm instance failed: ${cause?.message}`, retryable: true, cause };
  } finally {
    const lost = trap;
    if (--depth === 0 && lost) recover(lost);
    else if (lost) void resolved.then(noteEmptyStack);
    // Only now, since recovery runs callbacks, which may enter again.
    if (lost) failed = lost;
  }
}

/**
 * For a promise's continuation, which begins with an empty stack. If `depth` says otherwise, the runtime has cut a poll
 * short with no `finally`, as Workers does on `ctx.abort()`. That future is half-way through a step, and is never touched again.
 */
function noteEmptyStack() {
  if (depth === 0) return;
  if (current?.pointer) forget(current);
  [depth, reclaiming] = [0, undefined];
  if (trap) recover(trap);
}

function forget(task: Task) {
  tasks.remove(task.place);
  task.pointer = 0;
}

/** Clients and scopes are plain objects on this side, so they work on with a new instance. */
function recover(failure: ErrorFields) {
  const [lost, actions] = [tasks.all(), held.all()];
  [tasks, held] = [new Slots(), new Slots()];
  trap = undefined;
  if (loaded) __wbg_reset_state();
  for (const task of lost) {
    task.pointer = 0;
    fail(task, failure);
  }
  for (const action of actions) action();
}

function fail(task: Task, failure: unknown) {
  handled(task.promise);
  task.reject(failure);
}

/** Calls an export, and throws its failure or a trap as an `McpError`. */
export function enter<T>(call: () => T): T {
  failed = undefined;
  const value = guarded(call);
  const failure = failed;
  failed = undefined;
  if (failure) throw toError(failure);
  return value as T;
}

/** Workers drops a finished request's pending work without a word. Later activity frees what it left. */
export function sweep() {
  if (!DROPS_REQUESTS || depth > 0) return;
  const now = Date.now();
  if (Math.abs(now - lastSweep) < SWEEP_INTERVAL_MS) return;
  lastSweep = now;
  for (const task of tasks.all()) {
    // Twice in a row: a timer that is merely late gets a second to fire.
    if (task.pointer && task.suspect && task.lease < now) reclaim(task);
    task.suspect = task.lease < now;
  }
}

/** Its promise is left alone, since settling it would run a dead request's code in this one. */
function reclaim(task: Task) {
  const { pointer } = task;
  forget(task);
  task.owed = [];
  reclaiming = task;
  guarded(() => discard(pointer));
  reclaiming = undefined;
}

function run(task: Task, wait: number, fulfilled: boolean, value?: unknown) {
  noteEmptyStack();
  if (task.pointer) {
    current = task;
    task.suspect = false;
    guarded(() => poll(task.pointer, wait, fulfilled, value));
    // Or its result would be kept alive.
    current = undefined as never;
  } else if (task.owed) {
    // Its request was alive after all.
    for (const action of task.owed.splice(0)) action();
    fail(task, { kind: "timeout", reason: "the call's timers did not run in time", retryable: true });
  }
}

// The imports of src/bindings.rs and src/host/task/driven.rs.

export function failExport(failure: ErrorFields) {
  failed = failure;
}

export function drive(pointer: number): Promise<unknown> {
  let resolve!: Task["resolve"], reject!: Task["reject"];
  const promise = new Promise((onValue, onFailure) => ((resolve = onValue), (reject = onFailure)));
  const lease = lastSweep + FIRST_LEASE_MS;
  const task: Task = { pointer, place: 0, promise, resolve, reject, waits: 0, lease, suspect: false };
  task.place = tasks.add(task);
  void resolved.then(() => run(task, 0, true));
  return promise;
}

export function finish(fulfilled: number, value: unknown) {
  forget(current);
  if (fulfilled) current.resolve(value);
  else fail(current, value);
}

export function watch(promise: unknown): number {
  const task = current;
  const wait = (task.waits = task.waits < MAX_WAITS ? task.waits + 1 : 2);
  Promise.resolve(promise).then(
    (value) => run(task, wait, true, value),
    (thrown) => run(task, wait, false, thrown),
  );
  return wait;
}

export function setTimer(ms: number): number {
  const task = current;
  try {
    let isSet = true;
    // Not at once: a test's fake clock may fire it while the wasm is on the stack.
    const timer = setTimeout(() => resolved.then(() => isSet && run(task, ~place, true)), ms);
    const place: number = hold(() => ((isSet = false), clearTimeout(timer)));
    return place;
  } catch {
    // Workers has no timers at module scope. It has no `fetch` there either, which is the failure to report.
    return hold(ignore);
  }
}

export const hold = (action: Action) => held.add(action);

export function release(place: number, perform: number) {
  const action = held.remove(place);
  if (!perform) return;
  if (reclaiming) reclaiming.owed?.push(action);
  else action();
}

export function extendLease(ms: number) {
  if (DROPS_REQUESTS) current.lease = Date.now() + ms;
}
