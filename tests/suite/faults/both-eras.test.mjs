// A server that speaks both eras, or changes its era, must not run a tool twice or strand its client.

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
import { callEcho, listTools } from "../../support/calls.mjs";
import { assert, test } from "../../support/portable.mjs";
import { FORM, isModern } from "../../support/protocol.mjs";
import { table } from "../../support/table.mjs";

/** Its `misledClient` meets one 503, which makes it take the server for an older server. */
function dualServer() {
  const state = { starts: 0, isBusy: false };
  state.fetch = olderFetch((message) => {
    if (state.isBusy) return ((state.isBusy = false), respondWith(503));
    if (message.method === "tools/list") return resultFor(message, { tools: [] });
    if (message.method === "tasks/get" && isModern(message)) {
      return resultFor(message, { taskId: "t", status: "completed", result: { content: ["done"] } });
    }
    if (message.method !== "tools/call") return undefined;
    if (isModern(message) && message.params.requestState) return resultFor(message, { content: ["continued"] });
    state.starts++;
    const inputRequests = { name: { method: "elicitation/create", params: FORM } };
    return resultFor(message, { resultType: "input_required", requestState: "s", inputRequests });
  });
  state.misledClient = async () => {
    const client = createClient({ url: MEMORY_URL, fetch: state.fetch });
    state.isBusy = true;
    await client.session(listTools);
    assert.ok(state.fetch.sent("initialize").length > 0);
    return client;
  };
  return state;
}

test("deferred input goes on in the 2026 form, whatever the client has come to believe", async () => {
  const server = dualServer();
  const deferred = createClient({ url: MEMORY_URL, fetch: server.fetch }).session((mcp) =>
    mcp.callTool({ name: "book" }, { deferInput: true }),
  );
  const { pending } = await assert.rejects(deferred, { kind: "input" });
  const client = await server.misledClient();
  const { content } = await client.session((mcp) => mcp.answer(pending, { name: { action: "decline" } }));
  assert.deepEqual([content, server.starts], [["continued"], 1]);
});

test("a task of the extension is polled in the 2026 form, whatever the client has come to believe", async () => {
  const client = await dualServer().misledClient();
  assert.deepEqual((await client.session((mcp) => mcp.awaitTask({ taskId: "t" }))).content, ["done"]);
});

const refusal = (id) => JSON.stringify({ jsonrpc: "2.0", id, error: { code: -32602, message: "Ran, then refused" } });

table(
  "a 400 whose body cannot be read may be the tool's own",
  {
    "an event of another type": [(id) => `event: error\ndata: ${refusal(id)}\n\n`, "text/event-stream"],
    "cut JSON": [(id) => refusal(id).slice(0, -5), "application/json"],
    "JSON, then a warning": [(id) => `${refusal(id)}\nWarning`, "application/json"],
  },
  async ([body, type]) => {
    const fetch = olderFetch(({ id, method }) =>
      method === "tools/call"
        ? new Response(body(id), { status: 400, headers: { "content-type": type } })
        : method === "server/discover" && resultFor({ id }, { supportedVersions: ["2026-07-28"] }),
    );
    await assert.rejects(createClient({ url: MEMORY_URL, fetch }).session(callEcho), { status: 400, mayHaveRun: true });
    assert.equal(fetch.sent("tools/call").length, 1);
  },
);

test("a server that leaves HTTP+SSE, and holds a GET open in silence, is found again", async () => {
  let fetch = httpSseFetch(
    ({ id, method }, stream) => void (method === "tools/call" && stream.send({ id, result: {} })),
  );
  const client = createClient({ url: MEMORY_URL, fetch: (...request) => fetch(...request), timeout: 3000 });
  await client.session(callEcho);
  fetch = memoryFetch((message, init) =>
    init.method === "GET" ? eventStream().response : resultFor(message, { supportedVersions: [] }),
  );
  await client.session(callEcho);
  assert.equal(fetch.sent("tools/call").length, 1);
});
