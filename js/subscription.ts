// A `listen` job as an async iterable. Rust fills and bounds the queue; this only takes from it.

import { leave, take, type Ticket } from "mayfly:wasm";
import type { Subscription } from "./api.js";
import { enter, enterQuietly } from "./driver.js";
import type { McpError } from "./error.js";
import { handled, ignore } from "./promises.js";
import type { Change } from "./protocol.js";

export interface Started {
  /** Absent if the arguments were refused. */
  ticket?: Ticket;
  promise: Promise<unknown>;
}

const DONE = { done: true, value: undefined } as const;

export function subscribe({ ticket, promise }: Started): Subscription {
  const sleepers: (() => void)[] = [];
  const wake = () => sleepers.splice(0).forEach((resolve) => resolve());
  const event = () => new Promise<void>((resolve) => sleepers.push(resolve));
  const listener = ticket?.listener;
  if (listener) listener.onEvent = wake;
  let ended = false;
  let left = false;
  let failure: McpError | undefined;

  const end = promise.then(ignore, (error: McpError) => void (failure = error)).then(() => ((ended = true), wake()));

  async function ready() {
    while (!listener?.accepted && !ended) await event();
    if (!listener?.accepted && failure) throw failure;
  }

  async function next(): Promise<IteratorResult<Change, undefined>> {
    while (listener && !left && failure?.kind !== "aborted") {
      const change = enter(() => take(listener));
      if (change) return { done: false, value: change };
      if (ended) break;
      await event();
    }
    await end;
    // The scope's end is one of the two ordinary ways out of the loop.
    const isQuiet = left || !failure || (failure.kind === "closed" && listener?.accepted);
    left = true;
    if (isQuiet) return DONE;
    throw failure;
  }

  const iterator = {
    next: () => handled(next()),
    async return() {
      left = true;
      if (ticket) enterQuietly(() => leave(ticket));
      await end;
      return DONE;
    },
    [Symbol.asyncIterator]: () => iterator,
  };
  return { ready: handled(ready()), [Symbol.asyncIterator]: () => iterator };
}
