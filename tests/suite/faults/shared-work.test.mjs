// What the calls of one session share, a handshake, a list or a stream, must serve each of them and betray none.

import { createClient } from "mayfly-mcp";
import {
  eventStream,
  httpSseFetch,
  MEMORY_URL,
  memoryFetch,
  olderFetch,
  respondWith,
  resultFor,
} from "../../servers/memory.mjs";
import { callEcho, ECHO } from "../../support/calls.mjs";
import { modernClient, olderClient } from "../../support/memory-client.mjs";
import { assert, test } from "../../support/portable.mjs";
import { FORM } from "../../support/protocol.mjs";
import { eventually, sleep } from "../../support/wait.mjs";

const as = (token) => ({ headers: { authorization: `Bearer ${token}` } });
const tokenOf = (init) => new Headers(init.headers).get("authorization");
const answersCalls = (message) => message.method === "tools/call" && resultFor(message, {});
const CHANGE = { method: "notifications/tools/list_changed" };

test("a handshake that fails shows no call the token of another", () => {
  const fetch = olderFetch((_, init) => respondWith(500, `Bad ${tokenOf(init)}`));
  return olderClient(fetch).session((mcp) =>
    Promise.all(
      ["first-secret", "second-secret"].map(async (token) => {
        const error = await assert.rejects(mcp.callTool(ECHO, as(token)), { status: 500 });
        assert.ok(!JSON.stringify(error).includes("-secret"), error.message);
      }),
    ),
  );
});

test("a call is not refused for the headers of another", () => {
  const fetch = olderFetch((message, init) =>
    tokenOf(init) === "Bearer good" ? answersCalls(message) : respondWith(401),
  );
  return olderClient(fetch).session((mcp) =>
    Promise.all([assert.rejects(mcp.callTool(ECHO, as("bad")), { kind: "auth" }), mcp.callTool(ECHO, as("good"))]),
  );
});

test("the session's own requests carry the scope's credentials, not those of its first call", async () => {
  const fetch = olderFetch(answersCalls);
  await olderClient(fetch, { auth: "service", onLog() {} }).session((mcp) => mcp.callTool(ECHO, as("user")));
  const own = fetch.requests.filter(({ message }) => !message);
  assert.deepEqual(
    own.map(({ what, headers }) => [what, headers.get("authorization")]),
    ["GET", "DELETE"].map((method) => [method, "Bearer service"]),
  );
});

test("calls that need the list to validate share one", async () => {
  const fetch = memoryFetch((message) => resultFor(message, { tools: [] }));
  const client = modernClient(fetch, { validator() {} });
  await client.session((mcp) => Promise.all(Array.from({ length: 20 }, () => callEcho(mcp))));
  assert.equal(fetch.sent("tools/list").length, 1);
});

test("a log level that is never answered fails no call", async () => {
  const reply = (message) => (message.method === "logging/setLevel" ? eventStream().response : answersCalls(message));
  const fetch = olderFetch(reply, { logging: {} });
  const { content } = await olderClient(fetch, { onLog() {}, timeout: 3000 }).session(callEcho);
  assert.deepEqual([content, fetch.sent("logging/setLevel").length], [[], 1]);
});

test("a GET stream that is refused is not asked for again by every call", async () => {
  const fetch = olderFetch((message, init) => (init.method === "GET" ? respondWith(401) : answersCalls(message)));
  await olderClient(fetch, { onLog() {} }).session(async (mcp) => {
    for (let count = 0; count < 5; count++) await callEcho(mcp);
  });
  assert.equal(fetch.sent("GET").length, 1);
});

test("a subscription outlasts a server that has it poll, and a conflict on the way", async () => {
  let gets = 0;
  const fetch = olderFetch((_, init) => {
    if (init.method !== "GET") return undefined;
    if (++gets === 2) return respondWith(409);
    const stream = eventStream();
    stream.write("retry: 1\n");
    stream.send(CHANGE, `event-${gets}`);
    stream.end();
    return stream.response;
  });
  let changes = 0;
  await olderClient(fetch).session(async (mcp) => {
    for await (const { method } of mcp.listen({ toolsListChanged: true })) if (method && ++changes === 7) break;
  });
  assert.equal(changes, 7);
});

test("a reply that is cut while a handler outlasts the timeout is resumed", async () => {
  const [first, resumed] = [eventStream(), eventStream()];
  let id;
  const fetch = olderFetch((message, init) => {
    if (new Headers(init.headers).has("last-event-id")) return resumed.response;
    if (message.id === "ask") resumed.send({ id, result: { content: ["answered"] } });
    if (message.method !== "tools/call") return undefined;
    id = message.id;
    first.send({ id: "ask", method: "elicitation/create", params: FORM }, "event-1");
    return first.response;
  });
  const onElicit = async () => {
    await sleep(1200);
    first.end();
    await eventually(() => fetch.requests.some(({ headers }) => headers.has("last-event-id")));
    return { action: "decline" };
  };
  assert.deepEqual((await olderClient(fetch, { onElicit, timeout: 1000 }).session(callEcho)).content, ["answered"]);
});

test("a call that waits on an HTTP+SSE session fails when another finds the session lost", () => {
  let isLost = true;
  const fetch = httpSseFetch(({ id, params }, stream) => {
    if (params?.name !== "second") return undefined;
    if (isLost) return ((isLost = false), respondWith(404));
    stream.send({ id, result: {} });
  });
  return createClient({ url: MEMORY_URL, fetch, transport: "sse" }).session(async (mcp) => {
    const first = assert.rejects(mcp.callTool({ name: "first" }), { kind: "network", mayHaveRun: true });
    await eventually(() => fetch.requests.some(({ message }) => message?.params?.name === "first"));
    await Promise.all([first, mcp.callTool({ name: "second" })]);
  });
});

test("a call is not sent on an HTTP+SSE session whose stream dropped during the handshake", async () => {
  const fetch = httpSseFetch(async ({ method }, stream) => {
    if (method === "notifications/initialized") await (stream.end(), sleep(50));
  });
  const calling = createClient({ url: MEMORY_URL, fetch, transport: "sse" }).session(callEcho);
  await assert.rejects(calling, { kind: "network", mayHaveRun: false });
});
