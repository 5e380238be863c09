// Real errors of every kind, made in memory, and what must be left of one after a boundary.

import { createClient, McpError } from "mayfly-mcp";
import { MEMORY_URL, memoryFetch, resultFor } from "../../servers/memory.mjs";
import { assert } from "../../support/assert.mjs";
import { FORM, MODERN } from "../../support/protocol.mjs";
import { never } from "../../support/wait.mjs";

export const ELICITATIONS = [
  { mode: "url", elicitationId: "e1", url: "https://memory.invalid/connect?id=e1", message: "Connect your files" },
];
const TOOLS = [{ name: "echo", inputSchema: { type: "object" }, outputSchema: { type: "object" } }];
const uncloneable = () => Object.assign(new Error("mine"), { retry() {}, cause: { symbol: Symbol("s") } });

function failure(reply, { call, ...options } = {}) {
  const fetch = memoryFetch(reply);
  const client = createClient({
    url: MEMORY_URL,
    name: "my server",
    protocol: MODERN,
    fetch,
    ...options,
  });
  return client.session((mcp) => mcp.callTool({ name: "echo" }, call)).catch((error) => error);
}
const rpc = (error, status) => (message) => Response.json({ jsonrpc: "2.0", id: message.id, error }, { status });
const thrownByHandler = (value) => failure(never, { auth: () => Promise.reject(value) });

/** By label, whose first word is the kind. */
export const MAKERS = {
  network: () => failure(() => Promise.reject(new TypeError("fetch failed", { cause: new Error("ECONNRESET") }))),
  timeout: () => failure(never, { timeout: 1 }),
  aborted: () => failure(never, { call: { signal: AbortSignal.abort() } }),
  "aborted by a function": () => failure(never, { call: { signal: AbortSignal.abort(() => {}) } }),
  "aborted by an uncloneable error": () => failure(never, { call: { signal: AbortSignal.abort(uncloneable()) } }),
  async closed() {
    const mcp = createClient({ url: MEMORY_URL, fetch: never }).open();
    await mcp.close();
    return mcp.listTools().catch((error) => error);
  },
  http: () =>
    failure(() => new Response("Slow: down [mcp auth status=1]", { status: 429, headers: { "retry-after": "120" } })),
  auth: () => failure(() => new Response(null, { status: 401, headers: { "www-authenticate": 'Bearer scope="a"' } })),
  rpc: () => failure(rpc({ code: -32042, message: "Visit a URL first", data: { elicitations: ELICITATIONS } }, 200)),
  "rpc on a 500": () => failure(rpc({ code: 0, message: 'a: "b"\n[mcp usage]', data: [null, false] }, 500)),
  "rpc with no message": () => failure(rpc({ code: 1, message: "" }, 200)),
  protocol: () => failure(() => new Response("<p>", { headers: { "content-type": "text/html" } })),
  limit: () => failure((message) => resultFor(message, { content: [] }), { limits: { messageBytes: 10 } }),
  input() {
    const inputRequests = { form: { method: "elicitation/create", params: FORM } };
    const reply = (message) => resultFor(message, { resultType: "input_required", inputRequests, requestState: "s" });
    return failure(reply, { call: { deferInput: true } });
  },
  validation: () =>
    failure((message) => resultFor(message, { tools: TOOLS, content: [], structuredContent: {} }), {
      validator: () => "no",
    }),
  callback: () => thrownByHandler(new RangeError("mine")),
  "callback with an uncloneable error": () => thrownByHandler(uncloneable()),
  "callback with a Response": () => thrownByHandler(new Response("mine")),
  "callback with a symbol": () => thrownByHandler(Symbol("mine")),
  "callback with a BigInt": () => thrownByHandler({ n: 1n }),
  "callback with a cycle"() {
    const cycle = {};
    return thrownByHandler(Object.assign(cycle, { cycle }));
  },
  usage: () => failure(never, { call: { timeoutMs: 1 } }),
  // A real one needs the trapping build; trap.test.mjs sends that through a clone.
  internal: async () =>
    new McpError({ kind: "internal", reason: "unreachable", server: "my server", mayHaveRun: true }),
};

/** What every boundary must keep, as plain data. */
export function essentials(value) {
  const error = McpError.from(value);
  assert.ok(error instanceof McpError, `not revived: ${value?.message}`);
  const { kind, server, method, status, code, mayHaveRun, message } = error;
  return JSON.parse(JSON.stringify({ kind, server, method, status, code, mayHaveRun, message }));
}
