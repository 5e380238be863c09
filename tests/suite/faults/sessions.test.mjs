// A lost session is recovered once, and only what provably did not run is sent again.

import { rpcError } from "../../servers/fault-script.mjs";
import { assertRan, callEcho, ECHO, listTools } from "../../support/calls.mjs";
import { recordDiagnostics } from "../../support/diagnostics.mjs";
import { assert } from "../../support/portable.mjs";
import { MODERN, OLDER } from "../../support/protocol.mjs";
import { table } from "../../support/table.mjs";
import { scenario, withServer } from "./scenario.mjs";

const PINNED = { protocol: OLDER };
const numbered = (mcp, count) =>
  Promise.all(Array.from({ length: count }, (_, n) => mcp.callTool({ name: "echo", arguments: { n } })));

/** Makes the server forget its one session, and refuse that session with `fault` if one is given. */
async function forget(server, fault) {
  const [has] = (await server.record()).sessions;
  await server.change({ expire: true, rules: fault && [{ has, ...fault }] });
}

table(
  "a forgotten session costs one handshake for all waiting calls, and one resend each",
  {
    "404 with a JSON-RPC error": undefined,
    "404 with no body": { status: 404 },
    "404 with a page": { status: 404, type: "text/html", body: "<h1>Not Found</h1>" },
    "404 with a long page": { status: 404, type: "text/html", body: { repeat: "<p>Lost</p>", times: 30_000 } },
    "400 in text": { status: 400, type: "text/plain", body: "Bad Request: No valid session ID provided" },
    "400 in capitals": { status: 400, body: '{"error":"UNKNOWN SESSION"}' },
    "400 with a made-up id": { status: 400, body: rpcError('"server-error"', -32600, "Invalid Mcp-Session-Id") },
    "404 with our id, as for ping": { status: 404, body: rpcError("$ID", -32001, "Session not found") },
    "400 with our id, as for ping": { status: 400, body: rpcError("$ID", -32000, "Session expired") },
  },
  (fault) =>
    withServer({ revision: OLDER }, async (server) => {
      const { onDiagnostic, ofType } = recordDiagnostics();
      const body = async (mcp) => {
        await listTools(mcp);
        await forget(server, fault);
        (await numbered(mcp, 5)).forEach((result, n) => assert.deepEqual(result.structuredContent, { n }));
      };
      await server.session(body, { ...PINNED, onDiagnostic });
      const { sent, runs } = await server.untilIdle();
      assert.deepEqual([sent("initialize").length, runs.length, ofType("session-lost").length], [2, 5, 1]);
      assert.equal(sent("initialize")[1].headers["mcp-session-id"], undefined);
    }),
);

table(
  "an error that may be the tool's own is not taken for a lost session",
  {
    "404 with our id": [{ status: 404, body: rpcError("$ID", -32001, "Session not found") }, "rpc"],
    "400 with our id": [{ status: 400, body: rpcError("$ID", -32602, "No such therapy session") }, "rpc"],
    "200 that speaks of a session": [{ body: rpcError("$ID", -32001, "Session not found") }, "rpc"],
    "404 in a stream with our id": [{ status: 404, sse: `data: ${rpcError("$ID", -32001, "Gone")}\n\n` }, /rpc|http/],
    "400 about something else": [{ status: 400, type: "text/plain", body: "Malformed" }, "http"],
    "500 that speaks of a session": [{ status: 500, type: "text/plain", body: "Session store down" }, "http"],
  },
  ([fault, kind]) =>
    withServer({ revision: OLDER, rules: [{ on: "tools/call", run: true, ...fault }] }, async (server) => {
      await assert.rejects(server.session(callEcho, PINNED), { kind, mayHaveRun: true });
      const { sent } = await server.untilIdle();
      assert.deepEqual([sent("initialize").length, sent("tools/call").length], [1, 1]);
    }),
);

table(
  "a ping that fails in another way proves nothing",
  {
    "another code": { status: 404, body: rpcError("$ID", -32601, "Method not found") },
    "a 503": { status: 503 },
    "a cut": { sse: "", end: "cut" },
  },
  (fault) => {
    const rules = [
      { on: "tools/call", run: true, status: 404, body: rpcError("$ID", -32001, "Session not found") },
      { on: "ping", ...fault },
    ];
    return withServer({ revision: OLDER, rules }, async (server) => {
      await assert.rejects(server.session(callEcho, PINNED), { kind: "rpc", code: -32001, mayHaveRun: true });
      assert.equal((await server.record()).runs.length, 1);
    });
  },
);

scenario(
  "a server that forgets every session gets one resend",
  { revision: OLDER, rules: [{ on: "tools/call", status: 404 }] },
  async (server) => {
    await assert.rejects(server.session(callEcho, PINNED), { kind: "http", status: 404, mayHaveRun: false });
    const { sent } = await server.record();
    assert.deepEqual([sent("initialize").length, sent("tools/call").length], [2, 2]);
  },
);

scenario(
  "a 404 from a server that gave no session is no lost session",
  { revision: OLDER, stateless: true, rules: [{ on: "tools/call", run: true, status: 404 }] },
  async (server) => {
    await assert.rejects(server.session(callEcho, PINNED), { kind: "http", status: 404 });
    assert.equal((await server.record()).runs.length, 1);
  },
);

scenario("each later loss is recovered too, and no id is used twice in a session", { revision: OLDER }, (server) =>
  server.session(async (mcp) => {
    for (let loss = 0; loss < 3; loss++) {
      await numbered(mcp, 2);
      await server.change({ expire: true });
    }
    const { requests, runs } = await server.record();
    const ids = requests.flatMap(({ message, headers }) =>
      message?.id === undefined || !headers["mcp-session-id"] ? [] : `${headers["mcp-session-id"]} ${message.id}`,
    );
    assert.deepEqual([runs.length, new Set(ids).size], [6, ids.length]);
  }, PINNED),
);

scenario("a failed recovery is reported, and the next call tries again", { revision: OLDER }, (server) =>
  server.session(async (mcp) => {
    await listTools(mcp);
    await server.change({ expire: true, rules: [{ on: "initialize", status: 401, times: 1 }] });
    await assert.rejects(callEcho(mcp), { kind: "auth", mayHaveRun: false });
    assertRan(await callEcho(mcp));
  }, PINNED),
);

scenario(
  "a resumed session that has expired rejects, and never runs on empty state",
  { revision: OLDER },
  async (server) => {
    const client = server.client();
    const resume = await client.session((mcp) => listTools(mcp).then(() => mcp.detach()));
    await server.change({ expire: true });
    const body = async (mcp) => {
      for (let call = 0; call < 2; call++) await assert.rejects(callEcho(mcp), { name: "McpError", mayHaveRun: false });
    };
    await client.session(body, { resume });
    assert.deepEqual((await server.record()).runs, []);
  },
);

const GENERATIONS = {
  modern: { revision: MODERN },
  older: { revision: OLDER },
  oldest: { revision: "2025-03-26", sse: true },
  "HTTP+SSE": { revision: "2024-11-05", transport: "sse" },
};
const RESTARTS = Object.fromEntries(
  Object.entries(GENERATIONS).flatMap(([from, before]) =>
    Object.entries(GENERATIONS).map(([to, after]) => [`${from} to ${to}`, [before, after]]),
  ),
);
// With `close`, no pooled connection dies in the restart: whether a runtime notices that in time is a race of its own.
for (const scope of ["the same", "a new"])
  table(`after a restart, the next call works in ${scope} session`, RESTARTS, ([before, after]) =>
    withServer({ ...before, close: true }, async (server) => {
      const client = server.client();
      let mcp = client.open();
      assertRan(await callEcho(mcp));
      if (scope === "a new") mcp = await mcp.close().then(() => client.open());
      await server.change({ restart: { ...after, close: true } });
      assertRan(await mcp.callTool(ECHO).finally(() => mcp.close()));
      assert.equal((await server.record()).runs.length, 1);
    }),
  );
