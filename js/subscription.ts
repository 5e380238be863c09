// A `listen` job as an async iterable. Rust fills and bounds the queue; this only takes from it.

import { take, type JobRecord } from "mayfly:wasm";
import type { Subscription } from "./api.js";
import { enter } from "./driver.js";
import type { McpError } from "./error.js";
import type { Change } from "./protocol.js";
import { handled, ignore } from "./scoped.js";

export interface Started {
  /** Absent if the arguments were refused. */
  job?: JobRecord;
  promise: Promise<unknown>;
  leave(): void;
}

const DONE = { done: true, value: undefined } as const;

export function subscribe(start: (onEvent: () => void) => Started): Subscription {
  const sleepers: (() => void)[] = [];
  const wake = () => sleepers.splice(0).forEach((resolve) => resolve());
  const event = () => new Promise<void>((resolve) => sleepers.push(resolve));
  const { job, promise, leave } = start(wake);
  let ended = false;
  let left = false;
  let failure: McpError | undefined;

  const end = promise.then(ignore, (error: McpError) => void (failure = error)).then(() => ((ended = true), wake()));

  async function ready() {
    while (!job?.accepted && !ended) await event();
    if (!job?.accepted && failure) throw failure;
  }

  async function next(): Promise<IteratorResult<Change, undefined>> {
    while (job && !left && failure?.kind !== "aborted") {
      const change = enter(() => take(job));
      if (change) return { done: false, value: change };
      if (ended) break;
      await event();
    }
    await end;
    // The scope's end is one of the two ordinary ways out of the loop.
    const isQuiet = left || !failure || (failure.kind === "closed" && job?.accepted);
    left = true;
    if (isQuiet) return DONE;
    throw failure;
  }

  const iterator = {
    next: () => handled(next()),
    async return() {
      left = true;
      leave();
      await end;
      return DONE;
    },
    [Symbol.asyncIterator]: () => iterator,
  };
  return { ready: handled(ready()), [Symbol.asyncIterator]: () => iterator };
}
