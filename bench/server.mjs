// An MCP server behind `fetch` that does next to no work, so that what is timed is the client.

const encoder = new TextEncoder();
const CHUNK_BYTES = 16 * 1024;
const INFO = { name: "bench", version: "1.0.0" };
const CAPABILITIES = { tools: {} };

/** A result, written once, for either era. */
export const resultJson = (result, era = 2026) =>
  JSON.stringify(era === 2026 ? { resultType: "complete", ...result } : result);

const envelope = (id) => `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":`;

export function jsonReply(id, result, headers) {
  return new Response(`${envelope(id)}${result}}`, { headers: { "content-type": "application/json", ...headers } });
}

export function chunksOf(text, size = CHUNK_BYTES) {
  const bytes = encoder.encode(text);
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) => bytes.subarray(at * size, (at + 1) * size));
}

/** An event stream: the chunks `before`, then the response, whose result is the chunks `result`. */
export function sseReply(id, result, before = []) {
  const chunks = (function* () {
    yield* before;
    yield encoder.encode(`event: message\ndata: ${envelope(id)}`);
    yield* result;
    yield encoder.encode("}\n\n");
  })();
  const pull = (controller) => {
    const { done, value } = chunks.next();
    if (done) controller.close();
    else controller.enqueue(value);
  };
  return new Response(new ReadableStream({ pull }), { headers: { "content-type": "text/event-stream" } });
}

const DISCOVERED = resultJson({
  supportedVersions: ["2026-07-28"],
  capabilities: CAPABILITIES,
  _meta: { "io.modelcontextprotocol/serverInfo": INFO },
  ttlMs: 0,
  cacheScope: "private",
});
const INITIALIZED = resultJson({ protocolVersion: "2025-11-25", capabilities: CAPABILITIES, serverInfo: INFO }, 2025);
const REFUSAL = {
  jsonrpc: "2.0",
  id: null,
  error: { code: -32000, message: "Bad Request: Unsupported protocol version" },
};

/** `methods` maps a method to `(message, init) => Response`. A 2025 server refuses 2026 requests as the official one does. */
export function memoryServer(methods, { era = 2026, stateful = false } = {}) {
  return async (_url, init) => {
    if (init.method !== "POST") return new Response(null, { status: init.method === "DELETE" ? 200 : 405 });
    const message = JSON.parse(typeof init.body === "string" ? init.body : new TextDecoder().decode(init.body));
    const { id, method, params } = message;
    if (id === undefined) return new Response(null, { status: 202 });
    const isModern = params?._meta?.["io.modelcontextprotocol/protocolVersion"] !== undefined;
    if (isModern !== (era === 2026)) return Response.json(REFUSAL, { status: 400 });
    if (method === "server/discover") return jsonReply(id, DISCOVERED);
    if (method === "initialize") return jsonReply(id, INITIALIZED, stateful && { "mcp-session-id": "bench-session" });
    return methods[method](message, init);
  };
}
