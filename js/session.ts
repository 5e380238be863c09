// A session: each method starts a job in Rust, and turns its failure into an McpError.

import * as wasm from "mayfly:wasm";
import type { Session } from "./api.js";
import { CALL, FILTER, check, usage } from "./check.js";
import { enter, enterQuietly, sweep } from "./driver.js";
import { McpError, toError, type ErrorFields } from "./error.js";
import { handled, ignore } from "./promises.js";
import { ASYNC_DISPOSE } from "./scoped.js";
import { isObject, SERVER_NAME } from "./shape.js";
import { onAbort } from "./signals.js";
import { subscribe, type Started } from "./subscription.js";

/** Stops the job when `signal` fires. */
function abortOn(signal: AbortSignal, ticket: wasm.Ticket) {
  const unwatch = onAbort(signal, (reason) => enterQuietly(() => wasm.abort(ticket, reason)));
  if (unwatch) ticket.outcome.then(unwatch, unwatch);
}

export function createSession(scope: wasm.Scope, server: string, scopeSignal?: AbortSignal): Session {
  const where = { server };

  /** `read` gives the params, and may throw a usage error. */
  function start(name: string, read: () => unknown, options: unknown): Started {
    try {
      const checked = check(options, CALL, where);
      const params = read();
      sweep();
      const ticket = enter(() => wasm.start(scope, name, params, checked));
      const signal = checked?.signal as AbortSignal | undefined;
      if (signal) abortOn(signal, ticket);
      if (scopeSignal && scopeSignal !== signal) abortOn(scopeSignal, ticket);
      const promise: Promise<unknown> = ticket.outcome.then(undefined, (failure: ErrorFields) => {
        handled(promise);
        throw toError({ server, method: ticket.method, mayHaveRun: ticket.mayHaveRun ?? false, ...failure });
      });
      return { ticket, promise };
    } catch (thrown) {
      const error = thrown instanceof McpError ? thrown : usage("the arguments cannot be read", where);
      return { promise: handled(Promise.reject(error)) };
    }
  }

  const object = (value: unknown, what: string) => {
    if (!isObject(value)) throw usage(`${what} must be an object`, where);
    return value;
  };
  const call = (name: string, read: () => unknown, options: unknown) =>
    start(name, read, options).promise as Promise<never>;
  const listing = (name: string) => (options: unknown) => call(name, ignore, options);
  const asking = (name: string) => (params: unknown, options: unknown) =>
    call(name, () => object(params, "params"), options);

  // Clean-up never hides the first error.
  const close = () => Promise.resolve(enterQuietly(() => wasm.close(scope))?.then(ignore, ignore));

  async function detach() {
    try {
      return enter(() => wasm.detach(scope));
    } finally {
      await close();
    }
  }

  return {
    discover: listing("discover"),
    listTools: listing("listTools"),
    listResources: listing("listResources"),
    listResourceTemplates: listing("listResourceTemplates"),
    listPrompts: listing("listPrompts"),
    callTool: asking("callTool"),
    readResource: asking("readResource"),
    getPrompt: asking("getPrompt"),
    complete: asking("complete"),
    startTask: asking("startTask"),
    getTask: asking("getTask"),
    updateTask: asking("updateTask"),
    cancelTask: asking("cancelTask"),
    awaitTask: asking("awaitTask"),
    answer: (pending, responses, options) =>
      call("answer", () => ({ pending, responses: object(responses, "responses") }), options),
    request(method, params = {}, options) {
      const read = () => {
        if (typeof method !== "string" || !method) throw usage("method must be a name", where);
        return { method, params: object(params, "params") };
      };
      return call("request", read, options);
    },
    listen: (filter, options) =>
      subscribe(start("listen", () => check(filter ?? null, FILTER, where, "filter."), options)),
    detach: () => handled(detach()),
    close,
    [ASYNC_DISPOSE]: close,
    [SERVER_NAME as symbol]: server,
  };
}
