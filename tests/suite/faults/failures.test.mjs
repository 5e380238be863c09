// A failure rejects its own call with its kind and root cause, and is never a cancellation.

import { createClient, McpError } from "mayfly-mcp";
import { refusedUrl } from "../../servers/fault-control.mjs";
import { progress, rpcError } from "../../servers/fault-script.mjs";
import { assertRan, callEcho, ECHO, listTools } from "../../support/calls.mjs";
import { modernClient } from "../../support/memory-client.mjs";
import { assert, runtime, servers, test } from "../../support/portable.mjs";
import { MODERN, OLDER } from "../../support/protocol.mjs";
import { inBothEras, table, WAITS } from "../../support/table.mjs";
import { SHORT_MS, sleep } from "../../support/wait.mjs";
import { scenario, withServer } from "./scenario.mjs";

const PAGE = "<html><body>\n<h1>Gateway exploded</h1>\n</body></html>";
const DATA = { detail: [1, null, "x"] };
const failing = (status) => [
  { status, type: "text/html", body: PAGE },
  { kind: "http", status, body: /Gateway exploded/ },
];
const rpc = (status, id) => [
  { status, body: rpcError(id, -32603, "Disk on fire", DATA) },
  { kind: "rpc", code: -32603, data: DATA, message: /Disk on fire/, ...(status !== 200 && { status }) },
];
const FAULTS = {
  "a 504 page": [failing(504)[0], { ...failing(504)[1], mayHaveRun: true, retryable: true }],
  "a 500 page": failing(500),
  "a 418 page": failing(418),
  "a 502 with no body": [{ status: 502 }, { kind: "http", status: 502 }],
  "a 503 whose body is cut": [
    { status: 503, body: "Overloa", end: "cut" },
    { kind: "http", status: 503 },
  ],
  "a 500 with JSON that is not JSON-RPC": [
    { status: 500, body: '{"error":"Gateway exploded"}' },
    { kind: "http", status: 500, body: /Gateway exploded/, code: undefined },
  ],
  "a 401": [{ status: 401 }, { kind: "auth", status: 401, mayHaveRun: false }],
  "a 401 with a JSON-RPC error": [
    { status: 401, body: rpcError("null", -32001, "Who are you") },
    { kind: "auth", status: 401, mayHaveRun: false },
  ],
  "a 403": [{ status: 403 }, { kind: "auth", status: 403 }],
  "a JSON-RPC error": rpc(200, "$ID"),
  "a JSON-RPC error on a 422": rpc(422, "$ID"),
  "a JSON-RPC error on a 500": rpc(500, "$ID"),
  "a JSON-RPC error with a null id": rpc(200, "null"),
  "a JSON-RPC error with a made-up id on a 409": rpc(409, '"server-error"'),
  "a JSON-RPC error with a null id in a stream": [
    { sse: `data: ${rpc(200, "null")[0].body}\n\n`, end: "hang" },
    rpc(200)[1],
  ],
  "a JSON-RPC error with a made-up id in a stream": [
    { sse: `data: ${rpc(200, '"server-error"')[0].body}\n\n` },
    rpc(200)[1],
  ],
  "a JSON-RPC error on a 500 whose body is left open": [{ ...rpc(500, "$ID")[0], end: "hang" }, rpc(500)[1]],
  "a JSON-RPC error with no id": [
    { status: 422, body: '{"jsonrpc":"2.0","error":{"code":-32600,"message":"Bad"}}' },
    { kind: "rpc", code: -32600, status: 422 },
  ],
  "a stream cut mid-way": [
    { sse: [progress(1), 'data: {"jsonrpc":"2.'], end: "cut" },
    { kind: "network", mayHaveRun: true, retryable: true },
  ],
  "a JSON body cut mid-way": [
    { body: '{"jsonrpc":"2.0",', end: "cut" },
    { kind: "network", mayHaveRun: true },
  ],
};

function assertWellFormed(error, method) {
  assert.ok(error instanceof McpError && error instanceof Error);
  assert.deepEqual([error.name, error.server, error.method], ["McpError", "faulty", method]);
  assert.match(error.message, /^faulty .*\]$/);
  for (const once of ["faulty", "Gateway exploded", "Disk on fire"])
    assert.ok(error.message.split(once).length <= 2, `said twice: ${error.message}`);
}

for (const position of ["first", "later"])
  table(`a fault at the ${position} request rejects that call alone`, inBothEras(FAULTS), ([revision, row]) => {
    const [fault, expected] = row;
    // An older server turns the 2026 form away before anything can go wrong behind it.
    const rules = [{ on: "tools/call", has: "doomed", modern: revision === MODERN, ...fault }];
    return withServer({ revision, rules }, async (server) => {
      await server.session(async (mcp) => {
        if (position === "later") await listTools(mcp);
        const [doomed, sibling] = [mcp.callTool({ name: "doomed" }), callEcho(mcp)];
        assertWellFormed(await assert.rejects(doomed, expected), "tools/call");
        await sleep(1);
        assertRan(await sibling);
        assertRan(await callEcho(mcp));
      });
      assert.equal((await server.untilIdle()).runs.length, 2);
    });
  });

table("a fault in the handshake is reported, and the next call shakes hands anew", FAULTS, ([fault, expected]) =>
  withServer({ revision: OLDER, rules: [{ on: "initialize", ...fault }] }, (server) =>
    server.session(
      async (mcp) => {
        await assert.rejects(callEcho(mcp), { ...expected, mayHaveRun: false });
        await server.change({ rules: [] });
        assertRan(await callEcho(mcp));
      },
      { protocol: OLDER, transport: "streamable-http", retries: 0 },
    ),
  ),
);

test("a refused connection is a network error with the runtime's own cause", async () => {
  const client = createClient({ url: await refusedUrl(servers.fault), name: "faulty" });
  const error = await assert.rejects(client.session(callEcho), { kind: "network", retryable: true });
  assertWellFormed(error, "tools/call");
  assert.ok(error.cause instanceof Error);
  if (runtime === "node" || runtime === "bun") {
    assert.match(error.message, /ECONNREFUSED|ConnectionRefused/);
    assert.equal(error.mayHaveRun, false);
  }
  if (runtime === "workerd") assert.equal(error.mayHaveRun, true);
});

scenario("a catch can retry in a new session with new credentials", { tokens: ["new"] }, async (server) => {
  const client = server.client();
  const result = await client.session(
    (mcp) =>
      callEcho(mcp).catch(async (error) => {
        assert.deepEqual([error.kind, error.challenge.error], ["auth", "invalid_token"]);
        await sleep(1);
        return client.session(callEcho, { auth: "new" });
      }),
    { auth: "old" },
  );
  assertRan(result);
});

const abortError = () => new DOMException("This operation was aborted", "AbortError");
const throwing = (value) => () => {
  throw value;
};
const erroringBody = () =>
  new Response(new ReadableStream({ pull: (stream) => stream.error(abortError()) }), {
    headers: { "content-type": "text/event-stream" },
  });
table(
  "whatever a supplied fetch does wrong, the call is not `aborted` and the error is ours",
  {
    "rejects with an AbortError": () => Promise.reject(abortError()),
    "rejects with a TimeoutError": () => Promise.reject(new DOMException("late", "TimeoutError")),
    "rejects with nothing": () => Promise.reject(),
    "throws a string": throwing("no"),
    "throws an object that cannot be read": throwing(new Proxy({}, { get: throwing(1), ownKeys: throwing(1) })),
    "returns nothing": () => {},
    "returns something else": async () => ({ status: 200 }),
    "returns a network error": () => Response.error(),
    "returns a used body": async () => {
      const response = Response.json({});
      await response.text();
      return response;
    },
    "returns a body that aborts": erroringBody,
  },
  async (fetch) => {
    const client = modernClient(fetch);
    const error = await assert.rejects(client.session(callEcho), { kind: /^(network|callback|protocol|http)$/ });
    assert.ok(error instanceof McpError);
  },
);

table("the first real failure is reported, not the fallback's 405", { 401: 401, 500: 500 }, (status) =>
  withServer({ rules: [{ on: "GET", status: 405 }, { status }] }, async (server) => {
    for (const call of [callEcho, listTools]) await assert.rejects(server.session(call, { retries: 0 }), { status });
  }),
);

table("the handshake's failure outranks the refusal that led to it", { 401: 401, 503: 503 }, (status) =>
  withServer({ revision: OLDER, rules: [{ on: "initialize", status }] }, (server) =>
    assert.rejects(server.session(callEcho, { retries: 0 }), { status, mayHaveRun: false }),
  ),
);

scenario(
  "an excerpt is capped, even when the page never ends",
  { rules: [{ on: "tools/call", status: 504, type: "text/html", body: { repeat: "<p>é</p>\r\n" } }] },
  async (server) => {
    const error = await assert.rejects(server.session(callEcho), { kind: "http", status: 504, body: /^<p>é/ });
    assert.ok(error.body.length <= 8192 && error.message.length <= 1024, error.message.slice(0, 100));
    await server.untilIdle();
  },
);

scenario(
  "a failing status is reported even when its body never comes",
  { rules: [{ on: "tools/call", status: 504, type: "text/html", body: "<html>", end: "hang" }] },
  async (server) => {
    await assert.rejects(server.session(callEcho, { timeout: SHORT_MS }), { kind: "http", status: 504 });
    await server.untilIdle();
  },
  WAITS,
);

scenario(
  "a server's long or many-lined message stays one short line",
  { rules: [{ on: "tools/call", body: rpcError("$ID", 7, `one\r\ntwo\u2028\u001b[2J${"x".repeat(50_000)}`) }] },
  async (server) => {
    const error = await assert.rejects(server.session(callEcho), { kind: "rpc", code: 7 });
    assert.match(error.message, /^[^\p{Cc}\u2028]{1,4096}$/u);
    assert.ok(error.cause.message.endsWith("x".repeat(50_000)));
  },
);

scenario(
  "a result with isError resolves",
  { rules: [{ on: "tools/call", result: { resultType: "complete", content: [], isError: true } }] },
  async (server) => assert.equal((await server.session((mcp) => mcp.callTool(ECHO))).isError, true),
);

table(
  "a malformed JSON-RPC error still gives the server's words, and still travels",
  {
    "a string": '"Disk on fire"',
    "no code": '{"message":"Disk on fire"}',
    "a code in text": '{"code":"E DISK]","message":"Disk on fire"}',
    "a code past any number": '{"code":1e999,"message":"Disk on fire"}',
    "a message that is an object": '{"code":1,"message":{"text":"Disk on fire"}}',
  },
  (error) =>
    withServer(
      { rules: [{ on: "tools/call", body: `{"jsonrpc":"2.0","id":$ID,"error":${error}}` }] },
      async (server) => {
        const thrown = await assert.rejects(server.session(callEcho), { kind: /^(rpc|protocol)$/ });
        assert.match(`${thrown.message} ${thrown.body}`, /Disk on fire/);
        assert.ok(thrown.code === undefined || Number.isFinite(thrown.code), `code ${thrown.code}`);
        assert.equal(McpError.from(thrown.message)?.kind, thrown.kind);
      },
    ),
);

test("a refusal by every address of a host is named, though Node leaves its message empty", async () => {
  const refusal = (address) => Object.assign(new Error(`connect ECONNREFUSED ${address}`), { code: "ECONNREFUSED" });
  const cause = Object.assign(new AggregateError([refusal("::1"), refusal("127.0.0.1")], ""), { code: "ECONNREFUSED" });
  const fetch = () => Promise.reject(new TypeError("fetch failed", { cause }));
  const client = modernClient(fetch);
  await assert.rejects(client.session(callEcho), { kind: "network", message: /ECONNREFUSED/, mayHaveRun: false });
});

test("a refused connection inside a supplied fetch's own server does not mean that nothing ran", async () => {
  const cause = Object.assign(new Error("connect ECONNREFUSED"), { code: "ECONNREFUSED" });
  const fetch = () => Promise.reject(new Error("The database is down", { cause }));
  await assert.rejects(modernClient(fetch).session(callEcho), {
    mayHaveRun: true,
  });
});
