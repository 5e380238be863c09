// Finding the server's revision from its first reply, without ever running a tool twice.

import { createClient } from "mayfly-mcp";
import { rpcError } from "../../servers/fault-script.mjs";
import { MEMORY_URL, memoryFetch } from "../../servers/memory.mjs";
import { assertRan, callEcho, ECHO, listTools } from "../../support/calls.mjs";
import { assert, runtime, test } from "../../support/portable.mjs";
import { HANDSHAKE, MODERN, OLDER } from "../../support/protocol.mjs";
import { table, WAITS } from "../../support/table.mjs";
import { SHORT_MS } from "../../support/wait.mjs";
import { NOT_IN_BROWSER, scenario, withServer } from "./scenario.mjs";

const HARMLESS = /^(server\/discover|initialize)$/;
const older = (...rules) => ({ revision: OLDER, rules });
const unsupported = (supported) => ({
  modern: true,
  status: 400,
  body: rpcError("$ID", -32022, "Unsupported protocol version", { supported, requested: MODERN }),
});

/** Each row is a script, what a cold tool call rejects with (if it does), and every request that it may make. */
function firstReplies(name, rows) {
  const check = ([script, expected, trail]) =>
    withServer(script, async (server) => {
      const call = server.session(callEcho);
      await (expected ? assert.rejects(call, expected) : call.then(assertRan));
      const seen = await server.record();
      assert.deepEqual(seen.trail, trail);
      assert.ok(seen.runs.length <= 1);
    });
  table(name, rows, check, NOT_IN_BROWSER);
}

const FELL_BACK = ["tools/call", ...HANDSHAKE, "tools/call", "DELETE"];

firstReplies("a 2xx with a response is final", {
  "a modern result": [{}, undefined, ["tools/call"]],
  "an old stateless result": [{ revision: OLDER, stateless: true }, undefined, ["tools/call"]],
  "an error": [older({ body: rpcError("$ID", -32602, "Unknown session or version") }), { kind: "rpc" }, ["tools/call"]],
  "an error with no id": [
    older({ body: rpcError("null", -32600, "Not initialized") }),
    { kind: "rpc" },
    ["tools/call"],
  ],
});

scenario(
  "after an old stateless result, the next request shakes hands first",
  { revision: OLDER, stateless: true },
  async (server) => {
    await server.session((mcp) => callEcho(mcp).then(() => callEcho(mcp)));
    assert.deepEqual((await server.record()).trail, ["tools/call", ...HANDSHAKE, "tools/call"]);
  },
  NOT_IN_BROWSER,
);

scenario("an error on a 2xx gives no verdict", older({ times: 1, body: rpcError("$ID", -32601, "No") }), (server) =>
  server.session(async (mcp) => {
    // In a browser it is the harmless request that draws the error.
    if (runtime === "chromium") await callEcho(mcp).catch((error) => assert.equal(error.kind, "rpc"));
    else await assert.rejects(callEcho(mcp), { kind: "rpc", code: -32601 });
    assertRan(await callEcho(mcp));
  }),
);

firstReplies("-32022 is retried once, with a shared version", {
  "only older ones": [older(unsupported(["2025-11-25", "1999-01-01"])), undefined, FELL_BACK],
  "none shared": [
    older(unsupported(["2099-01-01"])),
    { kind: "protocol", message: /2099-01-01/, mayHaveRun: false },
    ["tools/call"],
  ],
});

scenario("-32022 that lists the very version we sent does not loop", older(unsupported([MODERN])), async (server) => {
  await assert.rejects(server.session(callEcho), { name: "McpError", mayHaveRun: false });
  assert.ok((await server.record()).requests.length <= 2);
});

scenario(
  "after -32022, initialize offers a version that was listed",
  { ...older(unsupported(["2025-03-26"])), revision: "2025-03-26" },
  async (server) => {
    assertRan(await server.session(callEcho));
    assert.equal((await server.record()).sent("initialize")[0].message.params.protocolVersion, "2025-03-26");
  },
);

const MISMATCH = { on: "tools/call", status: 400, body: rpcError("$ID", -32020, "Header mismatch") };
const mirrored = { type: "object", properties: { n: { type: "integer", "x-mcp-header": "N" } } };
const MIRRORING = {
  on: "tools/list",
  result: { resultType: "complete", tools: [{ name: "echo", inputSchema: mirrored }] },
};
firstReplies("-32020 and -32021 mean a modern server", {
  "the headers now differ": [
    { rules: [MIRRORING, { has: '"mcp-param-n":"1"' }, MISMATCH] },
    undefined,
    ["tools/call", "tools/list", "tools/call"],
  ],
  "they differ, to no avail": [
    { rules: [MIRRORING, MISMATCH] },
    { code: -32020 },
    ["tools/call", "tools/list", "tools/call"],
  ],
  "they are the same": [{ rules: [MISMATCH] }, { kind: "rpc", code: -32020 }, ["tools/call", "tools/list"]],
  "a missing capability": [
    { rules: [{ status: 400, body: rpcError("$ID", -32021, "Needs more", { requiredCapabilities: { roots: {} } }) }] },
    { kind: "rpc", code: -32021, data: { requiredCapabilities: { roots: {} } } },
    ["tools/call"],
  ],
});

const refusing = (fault) => [older({ modern: true, ...fault }), undefined, FELL_BACK];
firstReplies("a refusal at the door leads to initialize and one resend", {
  "400 with a null id": refusing({}),
  "400 in text": refusing({ status: 400, type: "text/plain", body: "Missing session ID" }),
  "400 with a made-up id": refusing({ status: 400, body: rpcError('"server-error"', -32600, "Bad Request") }),
  "404 with a page": refusing({ status: 404, type: "text/html", body: "<h1>Not Found</h1>" }),
  "404 with a long page": refusing({ status: 404, type: "text/html", body: { repeat: "<p>Lost</p>", times: 30_000 } }),
  "405 with no body": refusing({ status: 405 }),
  "then to HTTP+SSE": [
    { revision: "2024-11-05", transport: "sse" },
    undefined,
    ["tools/call", "initialize", "GET", ...HANDSHAKE, "tools/call"],
  ],
  "and nothing answers": [
    { rules: [{ status: 404 }] },
    { kind: "http", status: 404, mayHaveRun: false },
    ["tools/call", "initialize", "GET"],
  ],
});

const withOurId = (status, code) => ({ status, body: rpcError("$ID", code, "Refused") });
const toolsOwn = (discover) => [
  {
    rules: [
      { on: "tools/call", run: true, ...withOurId(400, -32602) },
      { on: "server/discover", ...discover },
    ],
  },
  { kind: "rpc", code: -32602, status: 400, mayHaveRun: true },
  ["tools/call", "server/discover"],
];
firstReplies("a refusal with our id is resent only if server/discover draws the identical one", {
  identical: [
    older({ modern: true, ...withOurId(400, -32600) }),
    undefined,
    FELL_BACK.toSpliced(1, 0, "server/discover"),
  ],
  "discover works": toolsOwn({}),
  "another code": toolsOwn(withOurId(400, -32601)),
  "another status": toolsOwn(withOurId(404, -32602)),
  "no code": toolsOwn({ status: 400, type: "text/plain", body: "Bad" }),
  "discover fails": toolsOwn({ type: "text/html", body: "<p>" }),
});

scenario(
  "our id echoed as a string is still our id",
  older({ on: "tools/call", modern: true, run: true, status: 400, body: rpcError('"$ID"', -32602, "Bad argument") }),
  async (server) => {
    await assert.rejects(server.session(callEcho), { kind: "rpc", code: -32602 });
    assert.equal((await server.record()).runs.length, 1);
  },
  NOT_IN_BROWSER,
);

scenario(
  "a 400 whose body is cut may have held our id, so the tool is not resent",
  older({ on: "tools/call", modern: true, run: true, status: 400, body: '{"jsonrpc":"2.0","error":{"co', end: "cut" }),
  async (server) => {
    await assert.rejects(server.session(callEcho), { mayHaveRun: true });
    assert.equal((await server.record()).runs.length, 1);
  },
  NOT_IN_BROWSER,
);

const challenge = (status, value) => ({ times: 1, status, headers: { "www-authenticate": value } });
table(
  "401, and 403 with insufficient_scope, are authorized and repeated with no verdict",
  { 401: challenge(401, "Bearer"), 403: challenge(403, 'Bearer error="insufficient_scope", scope="write"') },
  (fault) =>
    withServer(older(fault), async (server) => {
      let tokens = 0;
      assertRan(await server.session(callEcho, { auth: { token: async () => `token-${tokens++}` } }));
      assert.deepEqual((await server.record()).trail, ["tools/call", ...FELL_BACK]);
    }),
  NOT_IN_BROWSER,
);

firstReplies("any other 403, and a 429, are final", {
  403: [older({ status: 403 }), { kind: "auth", status: 403 }, ["tools/call"]],
  429: [older({ status: 429 }), { kind: "http", status: 429 }, ["tools/call"]],
});

const NO_VERDICT = {
  406: [{ status: 406 }, "http"],
  415: [{ status: 415 }, "http"],
  500: [{ status: 500 }, "http"],
  "500 with a JSON-RPC error": [{ status: 500, body: rpcError("null", -32603, "Unknown method") }, "rpc"],
  "a cut": [{ sse: "", end: "cut" }, "network"],
  202: [{ status: 202 }, "protocol"],
  "a page": [{ type: "text/html", body: "<p>" }, "protocol"],
};
table(
  "with no verdict a tool call is not resent, and a harmless request goes before the next",
  { ...NO_VERDICT, silence: [{ end: "hang" }, "timeout"] },
  ([fault, kind]) =>
    withServer(older({ modern: true, times: kind === "timeout" ? 1 : undefined, ...fault }), async (server) => {
      const client = server.client();
      await assert.rejects(client.session(callEcho, { timeout: kind === "timeout" ? SHORT_MS : undefined }), { kind });
      assert.deepEqual((await server.record()).trail, ["tools/call"]);
      assertRan(await client.session(callEcho));
      const { trail, sent } = await server.record();
      assert.match(trail[1], HARMLESS);
      assert.equal(sent("tools/call").length, 2);
    }),
  { ...NOT_IN_BROWSER, ...WAITS },
);

table("with no verdict a list tries initialize at once", NO_VERDICT, ([fault]) =>
  withServer(older({ modern: true, ...fault }), async (server) => {
    assert.equal((await server.session(listTools)).tools.length, 1);
    assert.equal((await server.record()).sent("initialize").length, 1);
  }),
);

scenario(
  "a modern server's passing 503 is outlasted, though it refuses initialize",
  { rules: [{ on: "tools/list", times: 1, status: 503 }] },
  async (server) => assert.equal((await server.session(listTools)).tools.length, 1),
);

scenario(
  "a modern server's own failure outranks its refusal of initialize",
  { rules: [{ on: "tools/list", status: 500 }] },
  (server) => assert.rejects(server.session(listTools, { retries: 0 }), { kind: "http", status: 500 }),
);

scenario("the verdict is remembered on the client", older(), async (server) => {
  const client = server.client();
  await client.session(callEcho);
  const before = (await server.record()).trail.length;
  await client.session(callEcho);
  assert.deepEqual((await server.record()).trail.slice(before), [...HANDSHAKE, "tools/call", "DELETE"]);
});

scenario("concurrent first requests share one handshake", older(), async (server) => {
  await server.session((mcp) => Promise.all([callEcho(mcp), callEcho(mcp), listTools(mcp), callEcho(mcp)]));
  const { sent, runs } = await server.untilIdle();
  assert.deepEqual([sent("initialize").length, runs.length], [1, 3]);
});

scenario("no first request waits for a slow tool", { rules: [{ has: '"slow"', end: "hang" }] }, (server) =>
  server.session(async (mcp) => {
    mcp.callTool({ name: "slow" });
    assertRan(await mcp.callTool(ECHO));
  }),
);

table(
  "a version that we do not speak is a protocol error, and its session is ended",
  { newer: "2099-01-01", "not text": 7, missing: undefined },
  (protocolVersion) =>
    withServer(older({ on: "initialize", result: { protocolVersion, capabilities: {} } }), async (server) => {
      await assert.rejects(server.session(callEcho), { kind: "protocol", mayHaveRun: false });
      await server.untilIdle();
    }),
);

scenario("2024-11-05 over Streamable HTTP stays on that transport", { revision: "2024-11-05" }, async (server) => {
  assertRan(await server.session(callEcho));
  assert.deepEqual((await server.untilIdle()).sent("GET"), []);
});

scenario("a pinned revision never falls back", older(), async (server) => {
  await assert.rejects(server.session(callEcho, { protocol: MODERN }), { status: 400 });
  assert.deepEqual((await server.record()).trail, ["tools/call"]);
});

table(
  "in a browser a harmless request settles it",
  { modern: {}, older: older(), "a CORS list without the 2026 headers": older({ modern: true, end: "cut" }) },
  (script) =>
    withServer(script, async (server) => {
      assertRan(await server.session(callEcho));
      const { trail, sent } = await server.record();
      assert.match(trail[0], HARMLESS);
      assert.equal(sent("tools/call").length, 1);
    }),
  { only: ["chromium"] },
);

test("a version list that only claims a length is not walked", async () => {
  const error = { code: -32022, message: "No", data: { supported: { length: 2 ** 32 - 1 } } };
  const fetch = memoryFetch(({ id }) => Response.json({ jsonrpc: "2.0", id, error }, { status: 400 }));
  await assert.rejects(createClient({ url: MEMORY_URL, fetch }).session(callEcho), {
    kind: "protocol",
    mayHaveRun: false,
  });
});
