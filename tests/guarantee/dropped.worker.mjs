// A Worker whose requests end while the client is still at work, so that the runtime drops that work unfinished.

import { createClient } from "mayfly-mcp";
import { sleep } from "../support/wait.mjs";
import { serve } from "./routes.mjs";

const remote = new Map();
function clientOf(url) {
  if (!remote.has(url)) remote.set(url, createClient({ url, limits: { bufferedBytes: 1_000_000 } }));
  return remote.get(url);
}

export default serve({
  /** Calls a real server, and is dropped `afterMs` later, or in the very tick in which the call begins. */
  async dropCall({ url, name, afterMs, how }, _, ctx) {
    clientOf(url)
      .session((mcp) => mcp.callTool({ name }))
      .catch(() => {});
    if (afterMs) await sleep(Number(afterMs));
    if (how === "abort") ctx.abort();
  },

  /** Is dropped from inside a callback, and so with the client's own code on the stack. */
  async abortInCallback({ url }, _, ctx) {
    await clientOf(url).session((mcp) => mcp.callTool({ name: "slow" }, { onProgress: () => ctx.abort() }));
  },

  call: async ({ url, name }) => (await clientOf(url).session((mcp) => mcp.callTool({ name }))).content[0].text.length,
});
