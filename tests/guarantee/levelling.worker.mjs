// A Worker each of whose requests runs nine sessions to their end, and is then dropped with a tenth unfinished.

import { wasmBytes } from "./wasm-memory.mjs";
import { env } from "cloudflare:workers";
import { createClient } from "mayfly-mcp";
import { McpModel } from "../servers/fault-mcp.mjs";
import { MEMORY_URL } from "../servers/memory.mjs";
import { ERAS } from "../support/protocol.mjs";
import { never, sleep } from "../support/wait.mjs";
import { serve } from "./routes.mjs";

const { URL, BALLAST_BYTES, TIMEOUT_MS, SUBSCRIPTION_MS } = env.SETTINGS;
const DEADLINES = { timeout: TIMEOUT_MS, maxTotalTimeout: TIMEOUT_MS };

/** A server in memory with no state, so that whatever grows is the client's. */
const serverOf =
  (revision) =>
  (_, { body }) => {
    const message = body && JSON.parse(body);
    if (message?.id === undefined) return new Response(null, { status: 202 });
    const response = new McpModel({ revision }).respond({ message, headers: {} });
    return Response.json(response, { headers: { "mcp-session-id": crypto.randomUUID() } });
  };
const clients = ERAS.map((protocol) => createClient({ url: MEMORY_URL, protocol, fetch: serverOf(protocol) }));
// Streams come from a real server: workerd itself never frees one made in JS that a dropped request was reading.
const remote = createClient({ url: URL });

/** Ways to be caught unfinished. Each calls `stuck` when it has got that far, and holds `ballast` meanwhile. */
const UNFINISHED = {
  "awaiting headers": (client, stuck, ballast) =>
    client.session((mcp) => mcp.callTool({ name: "echo", arguments: { ballast } }), {
      ...DEADLINES,
      fetch: () => (stuck(), never()),
    }),
  "awaiting a token": (client, stuck, ballast) =>
    client.session((mcp) => mcp.listTools(), { ...DEADLINES, auth: () => (stuck(ballast), never()) }),
  idle: (client, stuck, ballast) =>
    client.session((mcp) => mcp.listTools().then(stuck).then(never), { headers: { "x-ballast": ballast } }),
  "inside a message": (_, stuck) =>
    remote.session((mcp) => mcp.callTool({ name: "slow" }, { onProgress: () => sleep(5).then(stuck) }), DEADLINES),
  listening: (_, stuck, ballast) =>
    remote.session((mcp) => {
      const subscription = mcp.listen({ resourceSubscriptions: [ballast] }, { maxTotalTimeout: SUBSCRIPTION_MS });
      return subscription.ready.then(stuck).then(never);
    }),
};

async function finishSession(client, n) {
  const result = await client.session((mcp) => mcp.callTool({ name: "echo", arguments: { n } }), { auth: `user-${n}` });
  if (result.structuredContent.n !== n) throw new Error("mixed up");
}

export default serve({
  wasmBytes,
  oneSession: () => finishSession(clients[0], 0),

  async tenSessions({ index, how }, _, ctx) {
    const client = clients[index % clients.length];
    for (let n = 0; n < 9; n++) await finishSession(client, index * 10 + n);
    const ways = Object.values(UNFINISHED);
    // toUpperCase makes it one flat string, of its full size.
    const ballast = crypto.randomUUID().padEnd(BALLAST_BYTES, "x").toUpperCase();
    await new Promise((stuck, fail) =>
      // On a loaded machine the short deadline can come first, which only makes one session fewer to reclaim.
      ways[index % ways.length](client, stuck, ballast).catch((error) =>
        error.kind === "timeout" ? stuck() : fail(error),
      ),
    );
    if (how === "abort") ctx.abort();
  },
});
