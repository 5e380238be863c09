// The diagnostics hook, and W3C trace context.

import { createClient } from "mayfly-mcp";
import { recordDiagnostics } from "../support/diagnostics.mjs";
import { assert, servers, test } from "../support/portable.mjs";
import { MODERN } from "../support/protocol.mjs";
import { textOf, tool, watch } from "../support/watch.mjs";

const TRACE = { traceparent: `00-${"a1".repeat(16)}-${"b2".repeat(8)}-01`, tracestate: "a=1", baggage: "b=2" };

function observed(options) {
  const { onDiagnostic, ...recorded } = recordDiagnostics();
  return { client: createClient({ name: "shop", onDiagnostic, ...options }), ...recorded };
}

/** A fetch whose first answer is `status`, as from a proxy in front of the server. */
function failingOnce(status) {
  let calls = 0;
  return (url, init) => (calls++ === 0 ? new Response("", { status }) : fetch(url, init));
}

test("a call is a request, a response and an end, with timings", async () => {
  const { client, events } = observed({ url: servers.modern, protocol: MODERN });
  const before = Date.now();
  await client.session((mcp) => mcp.callTool(tool("progress", { steps: 1, delayMs: 50 })));
  assert.deepEqual(
    events.map(({ type, server, method }) => `${type} ${server} ${method}`),
    ["request shop tools/call", "response shop tools/call", "end shop tools/call"],
  );
  const [request, response, end] = events;
  assert.deepEqual([request.httpMethod, response.status, end.kind], ["POST", 200, undefined]);
  assert.ok(before <= request.time && request.time <= end.time && end.time <= Date.now());
  assert.ok(end.durationMs >= 40 && end.durationMs >= response.durationMs);
});

test("a failed call ends with its kind", async () => {
  const { client, ofType } = observed({ url: servers.modern });
  await assert.rejects(client.session((mcp) => mcp.callTool(tool("missing"))));
  assert.equal(ofType("end").at(-1).kind, "rpc");
});

test("an older server shows as a fallback, every request is reported, and no event holds a secret", async () => {
  const server = watch(servers.stateful, { key: "s3cret-query" });
  const { client, events, ofType } = observed({
    url: server.url,
    auth: "s3cret-token",
    headers: { "x-key": "s3cret" },
  });
  await client.session((mcp) => mcp.callTool(tool("echo", { text: "s3cret-argument" })));
  assert.equal(ofType("fallback").length, 1);
  assert.equal(ofType("request").length, await server.count());
  const session = (await server.requests("DELETE"))[0].headers["mcp-session-id"];
  for (const secret of ["s3cret", session]) assert.ok(!JSON.stringify(events).includes(secret), secret);
});

test("a retry is reported with its delay", async () => {
  const { client, ofType } = observed({ url: servers.modern, protocol: MODERN, fetch: failingOnce(503) });
  await client.session((mcp) => mcp.listTools());
  assert.deepEqual(
    ofType("retry").map(({ method, delayMs }) => [method, typeof delayMs]),
    [["tools/list", "number"]],
  );
});

test("a refreshed token is reported", async () => {
  const auth = ({ rejected }) => (rejected ? "new" : "old");
  const { client, ofType } = observed({ url: servers.modern, auth, fetch: failingOnce(401) });
  await client.session((mcp) => mcp.listTools());
  assert.equal(ofType("refresh").length, 1);
});

test("a cache hit is reported in place of a request", async () => {
  const { client, events } = observed({ url: watch(servers.modern, { ttl: 600_000 }).url });
  await client.session((mcp) => mcp.listTools());
  events.length = 0;
  await client.session((mcp) => mcp.listTools());
  assert.deepEqual(
    events.map(({ type, reason }) => [type, reason]),
    [
      ["cache-hit", "memory"],
      ["end", undefined],
    ],
  );
});

test("a hook that throws or rejects changes nothing", async () => {
  const throwing = () => {
    throw new Error("broken hook");
  };
  for (const onDiagnostic of [throwing, async () => throwing()]) {
    const client = createClient({ url: servers.stateful, onDiagnostic });
    assert.equal(textOf(await client.session((mcp) => mcp.callTool(tool("echo", { text: "hi" })))), "hi");
  }
});

for (const name of ["modern", "stateful"]) {
  test(`${name}: each call's trace context goes into its _meta`, async () => {
    const server = watch(servers[name]);
    let current = TRACE;
    await createClient({ url: server.url, trace: () => current }).session(async (mcp) => {
      await mcp.callTool(tool("echo", { text: "" }));
      current = undefined;
      await mcp.listPrompts();
    });
    const { traceparent, tracestate, baggage } = (await server.requests("tools/call")).at(-1).message.params._meta;
    assert.deepEqual({ traceparent, tracestate, baggage }, TRACE);
    assert.equal((await server.requests("prompts/list"))[0].message.params?._meta?.traceparent, undefined);
  });
}
