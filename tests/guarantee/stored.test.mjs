// What version 1 wrote must open in every release. stored-v1.json is its real output: never write it again.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createClient } from "mayfly-mcp";
import stored from "./stored-v1.json" with { type: "json" };

const url = "https://stored.invalid/mcp";
const WRITTEN_AT = Math.max(...Object.values(stored.kv).map((entry) => JSON.parse(entry).askedAt));

/** Replaces the global fetch, since a supplied one would keep private entries out of the store. */
function recordRequests(t) {
  const requests = [];
  t.mock.method(globalThis, "fetch", async (_, { method, headers, body }) => {
    const message = JSON.parse(body ?? "{}");
    requests.push({
      method: message.method ?? method,
      params: message.params,
      headers: Object.fromEntries(new Headers(headers)),
    });
    if (message.id === undefined) return new Response(null, { status: 202 });
    return Response.json({ jsonrpc: "2.0", id: message.id, result: { protocolVersion: "2025-11-25", content: [] } });
  });
  return requests;
}

test("a session handle resumes its session", async (t) => {
  const requests = recordRequests(t);
  const { serverInfo } = await createClient({ url }).session(
    (mcp) => mcp.callTool({ name: "book" }).then(() => mcp.discover()),
    { resume: stored.handle },
  );
  assert.equal(serverInfo.name, "stored");
  assert.deepEqual(
    requests.map(({ method, headers }) => [method, headers["mcp-session-id"], headers["mcp-protocol-version"]]),
    ["tools/call", "DELETE"].map((method) => [method, "session-1", "2025-11-25"]),
  );
});

test("pending input goes on with its call", async (t) => {
  const requests = recordRequests(t);
  const inputResponses = { who: { action: "accept", content: { name: "A" } } };
  await createClient({ url }).session((mcp) => mcp.answer(stored.pending, inputResponses));
  const [{ method, params }] = requests;
  assert.deepEqual(
    [method, params.name, params.arguments, params.requestState, params.inputResponses],
    ["tools/call", "book", { seats: 2 }, "state-1", inputResponses],
  );
});

test("a cache store gives its revision, and its public and private entries", async (t) => {
  const requests = recordRequests(t);
  t.mock.method(Date, "now", () => WRITTEN_AT + 1000);
  const cacheStore = { get: (key) => stored.kv[key], put() {}, delete() {} };
  await createClient({ url, cacheStore, auth: "token" }).session(async (mcp) => {
    assert.equal((await mcp.listTools()).tools[0].name, "book");
    assert.equal((await mcp.listPrompts()).prompts[0].name, "mine");
    await mcp.callTool({ name: "book" });
  });
  assert.deepEqual(
    requests.map(({ method }) => method),
    ["initialize", "notifications/initialized", "tools/call"],
  );
});
