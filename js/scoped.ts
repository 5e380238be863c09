// Bounds a session's life by a function, by a streamed response, or by hand. Clients and hubs share it.

import type { Scoped } from "./api.js";
import { usage } from "./check.js";
import { onAbort } from "./signals.js";

interface Closable {
  close(): Promise<void>;
}

/** Compilers use the registered symbol where the runtime has none. */
export const ASYNC_DISPOSE: typeof Symbol.asyncDispose = Symbol.asyncDispose ?? Symbol.for("Symbol.asyncDispose");

export function scoped<S extends Closable, Options extends { signal?: AbortSignal }>(
  open: (options?: Options) => S,
): Scoped<S, Options> {
  const begin = (body: unknown, options?: Options) => {
    if (typeof body !== "function") throw usage("the first argument must be a function that takes the session");
    return open(options);
  };
  return {
    open: (options) => open(options),
    async session(body, options) {
      const mcp = begin(body, options);
      try {
        return await body(mcp);
      } finally {
        await mcp.close();
      }
    },
    async respond(body, options) {
      const mcp = begin(body, options);
      try {
        const response = await body(mcp);
        if (typeof response?.status !== "number" || response.body?.locked) {
          throw usage("respond() needs a Response whose body is unread");
        }
        if (response.body) return new Response(closeAfter(response.body, mcp, options?.signal), response);
        await mcp.close();
        return response;
      } catch (thrown) {
        await mcp.close();
        throw thrown;
      }
    },
  };
}

/** The same bytes. Clean-up comes before their end, after which a runtime may drop the request. */
function closeAfter(body: ReadableStream<Uint8Array>, mcp: Closable, signal?: AbortSignal): ReadableStream<Uint8Array> {
  const reader = body.getReader();
  // A runtime need not cancel the body when its client goes away. Calls hear the signal first, and reject as aborted.
  const unwatch = onAbort(signal, () => queueMicrotask(() => void mcp.close()));
  const close = () => (unwatch?.(), mcp.close());
  // Also when the body ends or fails while nobody reads.
  reader.closed.then(close, close);
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await reader.read().catch((thrown) => close().then(() => Promise.reject(thrown)));
      if (done) await close();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    async cancel(reason) {
      await Promise.allSettled([reader.cancel(reason), close()]);
    },
  });
}
