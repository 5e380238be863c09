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

interface Future {
  /** Zero once the future is gone. */
  pointer: number;
  /** In `futures`. */
  place: number;
  promise: Promise<unknown>;
  resolve(value: unknown): void;
  reject(failure: unknown): void;
  /** How many promises it has waited for, which numbers them. */
  waits: number;
  /** When its deadline timer is due. A future that is still here long after has lost its request. */
  lease: number;
  /** A sweep has found it overdue. */
  suspect: boolean;
  /** What its guards would have done, had it not been reclaimed from another request. */
  owed?: Action[];
}

/** After this many promises a future's numbers begin again, but for the first: a job waits for its stop signal throughout. */
const MAX_WAITS = 1e9;
const SWEEP_INTERVAL_MS = 1000;
/** For a future that has yet to set its deadline timer. */
const FIRST_LEASE_MS = 60_000;
/** Elsewhere an overdue future means a machine that has slept, and it is about to run. */
const DROPS_REQUESTS = "WebSocketPair" in globalThis;

let futures = new Slots<Future>();
/** What live guards will do when they drop: abort a fetch, clear a timer. */
let held = new Slots<Action>();
const resolved = Promise.resolve();
/** The future being polled. Rust calls the imports that use it at no other time. */
let current: Future;
let reclaiming: Future | undefined;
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

function forget(future: Future) {
  futures.remove(future.place);
  future.pointer = 0;
}

/** Clients and scopes are plain objects on this side, so they work on with a new instance. */
function recover(failure: ErrorFields) {
  const [lost, actions] = [futures.all(), held.all()];
  [futures, held] = [new Slots(), new Slots()];
  trap = undefined;
  if (loaded) __wbg_reset_state();
  for (const future of lost) {
    future.pointer = 0;
    fail(future, failure);
  }
  for (const action of actions) action();
}

function fail(future: Future, failure: unknown) {
  handled(future.promise);
  future.reject(failure);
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

/** For an export that only stops jobs. If it traps, they are rejected anyway. */
export const enterQuietly = guarded;

/** Workers drops a finished request's pending work without a word. Later activity frees what it left. */
export function sweep() {
  if (!DROPS_REQUESTS || depth > 0) return;
  const now = Date.now();
  if (Math.abs(now - lastSweep) < SWEEP_INTERVAL_MS) return;
  lastSweep = now;
  for (const future of futures.all()) {
    // Twice in a row: a timer that is merely late gets a second to fire.
    if (future.pointer && future.suspect && future.lease < now) reclaim(future);
    future.suspect = future.lease < now;
  }
}

/** Its promise is left alone, since settling it would run a dead request's code in this one. */
function reclaim(future: Future) {
  const { pointer } = future;
  forget(future);
  future.owed = [];
  reclaiming = future;
  guarded(() => discard(pointer));
  reclaiming = undefined;
}

function run(future: Future, wait: number, fulfilled: boolean, value?: unknown) {
  noteEmptyStack();
  if (future.pointer) {
    current = future;
    future.suspect = false;
    guarded(() => poll(future.pointer, wait, fulfilled, value));
    // Or its result would be kept alive.
    current = undefined as never;
  } else if (future.owed) {
    // Its request was alive after all.
    for (const action of future.owed.splice(0)) action();
    fail(future, { kind: "timeout", reason: "the call's timers did not run in time", retryable: true });
  }
}

// The imports of src/bindings.rs and src/host/executor/driven.rs.

export function failExport(failure: ErrorFields) {
  failed = failure;
}

export function drive(pointer: number): Promise<unknown> {
  let resolve!: Future["resolve"], reject!: Future["reject"];
  const promise = new Promise((onValue, onFailure) => ((resolve = onValue), (reject = onFailure)));
  const lease = lastSweep + FIRST_LEASE_MS;
  const future: Future = { pointer, place: 0, promise, resolve, reject, waits: 0, lease, suspect: false };
  future.place = futures.add(future);
  void resolved.then(() => run(future, 0, true));
  return promise;
}

export function finish(fulfilled: number, value: unknown) {
  forget(current);
  if (fulfilled) current.resolve(value);
  else fail(current, value);
}

export function watch(promise: unknown): number {
  const future = current;
  const wait = (future.waits = future.waits < MAX_WAITS ? future.waits + 1 : 2);
  Promise.resolve(promise).then(
    (value) => run(future, wait, true, value),
    (thrown) => run(future, wait, false, thrown),
  );
  return wait;
}

export function setTimer(ms: number): number {
  const future = current;
  try {
    let isSet = true;
    // Not at once: a test's fake clock may fire it while the wasm is on the stack.
    const timer = setTimeout(() => resolved.then(() => isSet && run(future, ~place, true)), ms);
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
