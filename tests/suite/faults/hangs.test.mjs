// Every call settles, and as soon as its fate is known. The default deadline is a minute, so no test here waits for it.

import { notification, progress, RESPONSE, serverRequest } from "../../servers/fault-script.mjs";
import { assertRan, callEcho, ECHO } from "../../support/calls.mjs";
import { assert } from "../../support/portable.mjs";
import { MODERN, OLDER } from "../../support/protocol.mjs";
import { inBothEras, table, WAITS } from "../../support/table.mjs";
import { SHORT_MS } from "../../support/wait.mjs";
import { cutOnceRead, scenario, withServer } from "./scenario.mjs";

const onCall = (revision, fault) => ({
  revision,
  rules: [{ on: "tools/call", modern: revision === MODERN, ...fault }],
});

table(
  "a stream that stops with no response is a network error at once",
  inBothEras({
    "ends empty": { sse: "" },
    "ends after progress": { sse: progress(1) },
    "ends inside the response": { sse: 'data: {"jsonrpc":"2.0","id":$ID,"result":{"cont' },
    "ends after another request's response": { sse: 'data: {"jsonrpc":"2.0","id":"other","result":{}}\n\n' },
    "is cut": { sse: progress(1), end: "cut" },
    "is reset": { sse: [progress(1), { wait: 50 }], end: "reset" },
  }),
  ([revision, fault]) =>
    withServer(onCall(revision, { run: true, ...fault }), async (server) => {
      await assert.rejects(server.session(callEcho), { kind: "network", mayHaveRun: true });
      assert.equal((await server.untilIdle()).runs.length, 1);
    }),
);

table(
  "a whole response is the result, however its stream goes on",
  inBothEras({
    "one newline, then the end": { sse: "data: $R\n" },
    "one CRLF, then the end": { sse: "data: $R\r\n" },
    "never closed": { sse: RESPONSE, end: "hang" },
    "never closed, as a JSON body": { body: "$R\n", end: "hang" },
    "never closed, in CR": { sse: "data: $R\r\r", end: "hang" },
    "followed by endless comments": { sse: [RESPONSE, { repeat: ": more\n" }] },
    "followed by rubbish": { sse: `${RESPONSE}data: {{{\n\n` },
    "followed by a second response": { sse: `${RESPONSE}data: {"jsonrpc":"2.0","id":$ID,"result":{"content":[]}}\n\n` },
  }),
  ([revision, fault]) =>
    withServer(onCall(revision, fault), async (server) => {
      assertRan(await server.session(callEcho));
      await server.untilIdle();
    }),
);

table("a whole JSON body is the result, though its connection is then cut", inBothEras(), ([revision]) =>
  withServer(onCall(revision, { body: "$R", end: "hang" }), async (server) => {
    assertRan(await server.session(callEcho, { protocol: revision, fetch: cutOnceRead(server) }));
    await server.untilIdle();
  }),
);

scenario(
  "a stream left open is released while the session goes on",
  onCall(MODERN, { sse: RESPONSE, end: "hang" }),
  (server) => server.session((mcp) => callEcho(mcp).then(server.untilIdle)),
);

scenario(
  "a stream that was about to end does not cost the next call a new connection",
  onCall(MODERN, { sse: [RESPONSE, { wait: 2 }] }),
  async (server) => {
    const CALLS = 10;
    await server.session(async (mcp) => {
      for (let call = 0; call < CALLS; call++) await callEcho(mcp).then(server.untilIdle);
    });
    // A client that aborts each stream uses ten. A loaded machine may make one or two streams end late.
    const connections = new Set((await server.record()).sent("tools/call").map(({ connection }) => connection));
    assert.ok(connections.size <= CALLS / 2, `${connections.size} connections`);
  },
);

table(
  "a 2xx that holds no response is a protocol error that shows what came",
  inBothEras({
    202: [{ status: 202, type: "" }, { status: 202 }],
    204: [{ status: 204, type: "" }, { status: 204 }],
    "202 that never ends": [{ status: 202, type: "text/plain", body: "Accepted", end: "hang" }, { status: 202 }],
    "an empty body": [{ body: "" }, { status: 200, message: /application\/json/ }],
    "cut JSON": [{ body: '{"jsonrpc":"2.0","resu' }, { status: 200, message: /application\/json/, body: /"resu$/ }],
    "a page": [
      { type: "text/html", body: "<title>Sign in</title>" },
      { status: 200, message: /text\/html/, body: /Sign in/ },
    ],
    "an endless page": [{ type: "text/html", body: { repeat: "<p>" } }, { body: /^<p>/ }],
    "JSON that is not JSON-RPC": [{ body: '{"ok":true}' }, { status: 200, body: /"ok"/ }],
    null: [{ body: "null" }, { status: 200 }],
    "an empty batch": [{ body: "[]" }, { status: 200 }],
    "another request's result": [{ body: '{"jsonrpc":"2.0","id":"other","result":{"content":[]}}' }, {}],
    "neither result nor error": [{ body: '{"jsonrpc":"2.0","id":$ID}' }, {}],
    "a result that is no object": [{ body: '{"jsonrpc":"2.0","id":$ID,"result":"ok"}' }, {}],
    "a result that is no object, in a stream": [
      { sse: 'data: {"jsonrpc":"2.0","id":$ID,"result":7}\n\n', end: "hang" },
      {},
    ],
  }),
  ([revision, [fault, expected]]) =>
    withServer(onCall(revision, fault), async (server) => {
      await assert.rejects(server.session(callEcho), { kind: "protocol", mayHaveRun: true, ...expected });
      await server.untilIdle();
    }),
);

const every20ms = (text, times) => Array.from({ length: times }, () => [text, { wait: 20 }]).flat();
const FOREIGN_PROGRESS = notification("notifications/progress", { progressToken: "someone else's", progress: 1 });
const LOG = notification("notifications/message", { level: "info", data: "busy" });
table(
  "silence is a timeout, and the server is told in its revision's way",
  inBothEras({
    "no headers": { end: "hang" },
    "headers only": { sse: "", end: "hang" },
    "half a JSON body": { body: '{"jsonrpc":', end: "hang" },
    // Each of these would end in a result, if what comes first restarted the clock.
    comments: { sse: [...every20ms(": alive\n\n", 400), RESPONSE] },
    logs: { sse: [...every20ms(LOG, 400), RESPONSE] },
    "another call's progress": { sse: [...every20ms(FOREIGN_PROGRESS, 400), RESPONSE] },
  }),
  ([revision, fault]) =>
    withServer(onCall(revision, fault), async (server) => {
      await server.session(async (mcp) => {
        await mcp.listTools();
        await assert.rejects(mcp.callTool(ECHO, { timeout: SHORT_MS, onProgress() {} }), {
          kind: "timeout",
          mayHaveRun: true,
        });
      });
      const { sent } = await server.untilIdle();
      const cancelled = sent("notifications/cancelled").map(({ message }) => message.params.requestId);
      assert.deepEqual(cancelled, revision === MODERN ? [] : [sent("tools/call")[0].message.id]);
    }),
  WAITS,
);

table(
  "progress restarts the clock, up to the ceiling",
  {
    "with onProgress": [SHORT_MS / 20 + 10, { timeout: SHORT_MS, onProgress() {} }, assertRan],
    "to the ceiling": [
      500,
      { maxTotalTimeout: 300, onProgress() {} },
      ({ message }) => assert.match(message, /maxTotalTimeout/),
    ],
  },
  ([times, options, check]) =>
    withServer(onCall(MODERN, { sse: [...every20ms(progress(1), times), RESPONSE] }), async (server) =>
      check(await server.session((mcp) => mcp.callTool(ECHO, options)).catch((error) => error)),
    ),
  WAITS,
);

scenario(
  "a server's pings do not keep a call alive",
  onCall(OLDER, { sse: [...every20ms(serverRequest('"p"', "ping"), 400), RESPONSE] }),
  (server) =>
    server.session(async (mcp) => {
      await mcp.listTools();
      await assert.rejects(mcp.callTool(ECHO, { timeout: 200 }), { kind: "timeout" });
    }),
  WAITS,
);

table(
  "a handshake that stalls times out, is never cancelled, and leaves no session",
  { initialize: "initialize", initialized: "notifications/initialized" },
  (on) =>
    withServer({ revision: OLDER, rules: [{ on, end: "hang" }] }, async (server) => {
      const stalled = server.session(callEcho, { protocol: OLDER, timeout: SHORT_MS });
      await assert.rejects(stalled, { kind: "timeout", mayHaveRun: false });
      assert.deepEqual((await server.untilIdle()).sent("notifications/cancelled"), []);
    }),
  WAITS,
);

scenario(
  "an unanswered cancellation holds up neither the error nor the scope's end",
  { revision: OLDER, rules: [{ on: ["tools/call", "notifications/cancelled"], modern: false, end: "hang" }] },
  async (server) => {
    await server.session(async (mcp) => {
      await mcp.listTools();
      await assert.rejects(mcp.callTool(ECHO, { timeout: 50 }), { kind: "timeout" });
      await server.until(({ trail }) => trail.includes("notifications/cancelled"));
    });
    await server.untilIdle();
  },
  WAITS,
);

scenario("deadlines too long for a 32-bit timer do not fire at once", onCall(MODERN, { delay: 30 }), async (server) => {
  assertRan(await server.session(callEcho, { timeout: 2 ** 31 + 5, maxTotalTimeout: 2 ** 40 }));
});

table(
  "a flood does not starve the deadline",
  { comments: ": more\n\n", progress: progress("$N"), pings: serverRequest("$N", "ping") },
  (repeat) =>
    withServer(onCall(OLDER, { sse: { repeat } }), (server) =>
      server.session(async (mcp) => {
        await mcp.listTools();
        await assert.rejects(mcp.callTool(ECHO, { maxTotalTimeout: 100, onProgress() {} }), {
          kind: /^(timeout|limit)$/,
        });
      }),
    ),
);
