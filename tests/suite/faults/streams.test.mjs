// The streams of the older revisions: resumption, batches, the optional GET stream, and HTTP+SSE.

import { createClient } from "mayfly-mcp";
import { progress, RESPONSE, serverRequest } from "../../servers/fault-script.mjs";
import { eventStream, httpSseFetch, MEMORY_URL, memoryFetch } from "../../servers/memory.mjs";
import { assertRan, callEcho, ECHO, listTools, RAN } from "../../support/calls.mjs";
import { assert, test } from "../../support/portable.mjs";
import { FORM, MODERN, OLDER } from "../../support/protocol.mjs";
import { table, WAITS } from "../../support/table.mjs";
import { sleep } from "../../support/wait.mjs";
import { cutOnceRead, scenario, withServer } from "./scenario.mjs";

const PINNED = { protocol: OLDER };
const primed = (id, retry = 10) => `id: ${id}\nretry: ${retry}\ndata:\n\n`;
const breaking = (first, ...gets) => ({
  revision: OLDER,
  rules: [{ on: "tools/call", run: true, ...first }, ...gets.map((get) => ({ on: "GET", ...get }))],
});
const once = (reply) => ({ times: 1, ...reply });

table(
  "a broken 2025 stream is resumed from its last event id, never by repeating the POST",
  {
    "after an end": [breaking({ sse: primed("a") }, { sse: RESPONSE }), ["a"]],
    "after a cut": [breaking({ sse: primed("a"), end: "hang" }, { sse: RESPONSE, end: "hang" }), ["a"], cutOnceRead],
    "with no retry field": [breaking({ sse: "id: a\ndata:\n\n" }, { sse: RESPONSE }), ["a"]],
    "from an id with no data": [breaking({ sse: "id: a\nretry: 10\n\n" }, { sse: RESPONSE }), ["a"]],
    "not from an unfinished event": [breaking({ sse: `${primed("a")}id: b\ndata: {"json` }, { sse: RESPONSE }), ["a"]],
    "past an event with no id": [breaking({ sse: primed("a") + progress(1) }, { sse: RESPONSE }), ["a"]],
    "past a resume that brings nothing": [
      breaking({ sse: primed("a") }, once({ sse: "" }), { sse: RESPONSE }),
      ["a", "a"],
    ],
    "as often as the server polls": [
      breaking({ sse: primed(0) }, ...[..."1234567"].map((id) => once({ sse: primed(id) })), { sse: RESPONSE }),
      [..."01234567"],
    ],
  },
  ([script, ids, fetchFor]) =>
    withServer(script, async (server) => {
      assertRan(await server.session(callEcho, { ...PINNED, fetch: fetchFor?.(server) }));
      const { sent } = await server.untilIdle();
      assert.deepEqual(
        sent("GET").map(({ headers }) => headers["last-event-id"]),
        ids,
      );
      assert.ok(sent("GET").every(({ headers }) => headers["mcp-session-id"]));
      assert.equal(sent("tools/call").length, 1);
    }),
);

scenario(
  "a resume waits out the retry field",
  breaking({ sse: primed("a", 300) }, { sse: RESPONSE }),
  async (server) => {
    await server.session(callEcho, PINNED);
    const { sent } = await server.record();
    assert.ok(sent("GET")[0].time - sent("tools/call")[0].time >= 280);
  },
  WAITS,
);

table(
  "a resume that leads nowhere is bounded, and the tool may have run",
  {
    405: { status: 405 },
    "404, as for a lost session": { status: 404 },
    401: { status: 401 },
    503: { status: 503 },
    "a page": { type: "text/html", body: "<p>" },
    "an empty stream each time": { sse: "" },
    "the same id each time": { sse: primed("a") },
  },
  (get) =>
    withServer(breaking({ sse: primed("a") }, get), async (server) => {
      await assert.rejects(server.session(callEcho, PINNED), { kind: /^(network|auth)$/, mayHaveRun: true });
      const { sent } = await server.untilIdle();
      assert.ok(sent("GET").length <= 10);
      assert.equal(sent("tools/call").length, 1);
    }),
);

table(
  "a stream is not resumed",
  {
    "on 2026": [MODERN, primed("a")],
    "when its id was cleared": [OLDER, `${primed("a")}id\ndata:\n\n`],
    "when no header can hold its id": [OLDER, primed("a\u0001€")],
  },
  ([revision, sse]) =>
    withServer({ ...breaking({ sse }, { status: 405 }), revision }, async (server) => {
      await assert.rejects(server.session(callEcho, { protocol: revision }), { kind: "network", mayHaveRun: true });
      assert.deepEqual((await server.record()).sent("GET"), []);
    }),
);

const PROGRESS = progress(1).slice("data: ".length).trim();
table(
  "a batch of 2025-03-26 is read in order",
  {
    "as a body": { body: `[${PROGRESS},$R]` },
    "as an event": { sse: `data: [${PROGRESS},$R]\n\n` },
    "over two events": { sse: `data: [${PROGRESS}]\n\ndata: [$R]\n\n` },
    "among strangers": { body: `[null,7,[],${PROGRESS},{"jsonrpc":"2.0","id":"other","result":{}},$R]` },
  },
  (fault) =>
    withServer({ ...breaking(fault), revision: "2025-03-26" }, async (server) => {
      const seen = [];
      const call = (mcp) => mcp.callTool(ECHO, { onProgress: ({ progress }) => seen.push(progress) });
      assertRan(await server.session(call, { protocol: "2025-03-26" }));
      assert.deepEqual(seen, [1]);
    }),
);

const WITH_HANDLER = { ...PINNED, onElicit: () => ({ action: "decline" }) };

table(
  "no call fails through the optional GET stream, and reconnects back off",
  {
    "headers held back": { end: "hang" },
    "closed at once": { sse: "" },
    "closed at once, with retry: 0": { sse: "retry: 0\n\n" },
    cut: { sse: ": hi\n\n", end: "cut" },
    405: { status: 405 },
    404: { status: 404 },
    401: { status: 401 },
    500: { status: 500 },
    "a page": { type: "text/html", body: "<p>" },
    "an error with no id": {
      sse: 'data: {"jsonrpc":"2.0","id":null,"error":{"code":1,"message":"x"}}\n\n',
      end: "hang",
    },
    "an endless event": { sse: ["data: ", { repeat: "x" }] },
  },
  (get) =>
    withServer(
      {
        revision: OLDER,
        rules: [
          { on: "GET", ...get },
          { on: "tools/call", delay: 300 },
        ],
      },
      async (server) => {
        assertRan(await server.session(callEcho, { ...WITH_HANDLER, limits: { messageBytes: 10_000 } }));
        await server.until(({ trail }) => trail.includes("GET"));
        const { sent, requests } = await server.untilIdle();
        const seconds = (requests.at(-1).time - requests[0].time) / 1000;
        assert.ok(sent("GET").length <= 3 + 10 * seconds, `${sent("GET").length} in ${seconds} s`);
        assert.deepEqual([sent("initialize").length, sent("tools/call").length], [1, 1]);
      },
    ),
  WAITS,
);

scenario(
  "with a handler the GET stream opens before the first call, and its requests are answered",
  { revision: OLDER, stream: true, rules: [{ on: "tools/call", sse: "", end: "hang" }] },
  async (server) => {
    const call = server.session(callEcho, WITH_HANDLER);
    const { trail } = await server.until(({ open }) => open.includes("tools/call") && open.includes("GET"));
    assert.ok(trail.indexOf("GET") < trail.indexOf("tools/call"), String(trail));
    await server.change({ to: "GET", push: serverRequest(1, "elicitation/create", FORM) });
    const { sent } = await server.until(({ trail }) => trail.includes("answer"));
    assert.deepEqual(sent("answer")[0].message.result, { action: "decline" });
    await server.change({ to: "tools/call", push: RESPONSE, end: "end" });
    assertRan(await call);
    await server.untilIdle();
  },
);

const overSse = (...rules) => ({ revision: "2024-11-05", transport: "sse", rules });
const SSE = { transport: "sse" };
const untilClosed = (server) => server.until(({ open }) => open.length === 0);

table(
  "a dropped HTTP+SSE stream rejects pending calls, and the next call starts anew",
  { ended: "end", cut: "cut" },
  (end) =>
    withServer(overSse({ has: '"slow"', run: true, status: 202 }), async (server) => {
      await server.session(async (mcp) => {
        const slow = () => assert.rejects(mcp.callTool({ name: "slow" }), { kind: "network", mayHaveRun: true });
        const pending = Promise.all([slow(), slow()]);
        await server.until(({ runs }) => runs.length === 2);
        await server.change({ to: "GET", end });
        await pending;
        assertRan(await callEcho(mcp));
      }, SSE);
      const { sent, runs } = await untilClosed(server);
      assert.deepEqual([sent("GET").length, sent("initialize").length, runs.length], [2, 2, 3]);
    }),
);

test("an HTTP+SSE stream dropped between calls costs the next call nothing", async () => {
  let latest;
  const fetch = httpSseFetch(({ id, method }, stream) => {
    latest = stream;
    if (method === "tools/call") stream.send({ id, result: { content: RAN } });
  });
  await createClient({ url: MEMORY_URL, fetch, ...SSE }).session(async (mcp) => {
    assertRan(await callEcho(mcp));
    latest.end();
    await sleep(20);
    assertRan(await callEcho(mcp));
  });
  assert.deepEqual([fetch.sent("GET").length, fetch.sent("tools/call").length], [2, 2]);
});

scenario("over HTTP+SSE, replies reach their own calls in any order", overSse({ has: '"n":0', delay: 50 }), (server) =>
  server.session(async (mcp) => {
    const results = await Promise.all([0, 1, 2].map((n) => mcp.callTool({ name: "echo", arguments: { n } })));
    assert.deepEqual(
      results.map(({ structuredContent }) => structuredContent.n),
      [0, 1, 2],
    );
  }, SSE),
);

table(
  "over HTTP+SSE, one call's fault is its own",
  { "a refused POST": [{ status: 500 }, "http"], "no reply": [{ status: 202 }, "timeout"] },
  ([fault, kind]) =>
    withServer(overSse({ has: '"slow"', ...fault }), (server) =>
      server.session(async (mcp) => {
        await listTools(mcp);
        await assert.rejects(mcp.callTool({ name: "slow" }, { timeout: kind === "timeout" ? 200 : undefined }), {
          kind,
        });
        assertRan(await callEcho(mcp));
        assert.equal((await server.record()).sent("GET").length, 1);
      }, SSE),
    ),
  WAITS,
);

table(
  "an HTTP+SSE stream that gives no endpoint fails the call",
  {
    ends: [{ sse: ": hi\n\n" }, /^(network|protocol)$/],
    "stays silent": [{ sse: ": hi\n\n", end: "hang" }, "timeout"],
    "is a page": [{ type: "text/html", body: "<p>" }, "protocol"],
  },
  ([fault, kind]) =>
    withServer(overSse({ on: "GET", ...fault }), async (server) => {
      const options = { ...SSE, retries: 0, timeout: kind === "timeout" ? 200 : undefined };
      await assert.rejects(server.session(callEcho, options), { kind, mayHaveRun: false });
      await untilClosed(server);
    }),
  WAITS,
);

table(
  "an endpoint on another origin is refused, and nothing goes there",
  {
    "another host": "https://other.invalid/messages",
    "another port": "https://memory.invalid:8443/messages",
    "another scheme": "http://memory.invalid/messages",
    "no scheme": "//other.invalid/messages",
    backslashes: "\\\\other.invalid/messages",
    "behind a user name": "https://memory.invalid@other.invalid/",
    "a blob of the same origin": "blob:https://memory.invalid/1",
    "no URL": "https://[",
  },
  async (endpoint) => {
    const stream = eventStream();
    stream.write(`event: endpoint\ndata: ${endpoint}\n\n`);
    const fetch = memoryFetch(() => stream.response);
    const client = createClient({ url: "https://memory.invalid/sse", fetch, auth: "token", ...SSE });
    await assert.rejects(client.session(callEcho), { kind: "protocol", mayHaveRun: false });
    assert.deepEqual(
      fetch.requests.map(({ url }) => url),
      ["https://memory.invalid/sse"],
    );
  },
);
