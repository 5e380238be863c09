// Thousands of calls on one shared signal leave no listener, timer, JS heap or wasm memory behind.

import { wasmBytes } from "./wasm-memory.mjs";
import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";
import { createClient } from "mayfly-mcp";
import { McpModel } from "../servers/fault-mcp.mjs";
import { MEMORY_URL } from "../servers/memory.mjs";
import { asEvent, ERAS } from "../support/protocol.mjs";
import { sleep } from "../support/wait.mjs";
import { liveBytes } from "./live-bytes.mjs";

const CALLS = 2000;
const { signal } = new AbortController();
const timers = () => process.getActiveResourcesInfo().filter((name) => name === "Timeout").length;
const ACKNOWLEDGED = asEvent({ method: "notifications/subscriptions/acknowledged", params: {} });

function clientOf(revision) {
  async function fetch(_, { body, headers }) {
    const message = body && (await new Response(body).json());
    const stream = (source) => new Response(source, { headers: { "content-type": "text/event-stream" } });
    if (message?.id === undefined) return new Response(null, { status: 202 });
    if (message.params?.name === "failing") return new Response("Gateway down", { status: 504 });
    if (message.method === "subscriptions/listen")
      return stream(new ReadableStream({ start: (source) => source.enqueue(Buffer.from(ACKNOWLEDGED)) }));
    const model = new McpModel({ revision, personal: 2, hints: { ttlMs: 60_000 } });
    const response = model.respond({ message, headers: Object.fromEntries(new Headers(headers)) });
    if (message.method === "tools/call") return stream(asEvent(response));
    return Response.json(response, { headers: { "mcp-session-id": crypto.randomUUID() } });
  }
  return createClient({ url: MEMORY_URL, protocol: revision, fetch, limits: { cacheBytes: 50_000 } });
}

const [modern, older] = ERAS.map(clientOf);
const lasting = modern.open({ signal });
const lastingOlder = older.open({ signal });
const ECHO = { name: "echo" };

const WORK = {
  "calls in one session": () => lasting.callTool(ECHO, { signal, onProgress() {} }),
  "calls in one older session": () => lastingOlder.callTool(ECHO, { signal }),
  "failing calls": () => assert.rejects(lasting.callTool({ name: "failing" }, { signal }), { status: 504 }),
  "listings, each under its own token": () =>
    modern.session((mcp) => mcp.listTools(), { signal, auth: crypto.randomUUID() }),
  "older sessions": () => older.session((mcp) => mcp.callTool(ECHO), { signal }),
  "calls that their scope ends": () => modern.session((mcp) => void mcp.callTool(ECHO, { signal }), { signal }),
  "sessions never closed": () => modern.open().callTool(ECHO, { signal }),
  subscriptions: () => modern.session((mcp) => mcp.listen({ toolsListChanged: true }, { signal }).ready, { signal }),
};

for (const [name, work] of Object.entries(WORK))
  test(`${name} leave nothing behind`, async () => {
    async function leftAfter(count) {
      for (let done = 0; done < count; done++) await work();
      liveBytes();
      await sleep(50);
      return {
        listeners: getEventListeners(signal, "abort").length,
        timers: timers(),
        wasm: wasmBytes(),
        live: liveBytes(),
      };
    }
    const [before, after] = [await leftAfter(CALLS), await leftAfter(CALLS)];
    assert.ok(after.listeners <= 2, "only the two lasting sessions listen");
    assert.equal(after.timers, 0);
    assert.ok(after.wasm - before.wasm <= 65_536, `wasm memory grew by ${after.wasm - before.wasm}`);
    // The compiler's own caches account for some growth.
    assert.ok(after.live - before.live < 200 * CALLS, `the heap grew by ${after.live - before.live}`);
  });

test("closing the last session removes the last listener", async () => {
  await Promise.all([lasting.close(), lastingOlder.close()]);
  assert.deepEqual(getEventListeners(signal, "abort"), []);
});
