// Finding each real server's revision with no setting, in the fewest requests, with every call run exactly once.

import { createClient } from "mayfly-mcp";
import { assert, runtime, servers, test } from "../support/portable.mjs";
import { HANDSHAKE } from "../support/protocol.mjs";
import { textOf, tool, watch } from "../support/watch.mjs";

const MODERN_SERVERS = ["modern", "dual", "python"];
const STATEFUL_SERVERS = ["stateful", "statefulJson"];
const STATELESS_SERVERS = ["stateless", "statelessJson"];

const counter = (client, key) => async () =>
  textOf(await client.session((mcp) => mcp.callTool(tool("count", { key }))));

for (const name of MODERN_SERVERS) {
  test(`${name}: a cold tool call is one request`, async () => {
    const server = watch(servers[name]);
    const count = counter(createClient({ url: server.url }), server.id);
    assert.equal(await count(), "1");
    // A browser cannot tell a refused header from a dead server, so it asks a harmless question first.
    assert.deepEqual(await server.sent(), runtime === "chromium" ? ["server/discover", "tools/call"] : ["tools/call"]);
    assert.equal(await count(), "2");
    assert.deepEqual(await server.sent(), ["tools/call"]);
  });
}

for (const name of [...STATEFUL_SERVERS, ...STATELESS_SERVERS]) {
  const later = [...HANDSHAKE, "tools/call", ...(STATEFUL_SERVERS.includes(name) ? ["DELETE"] : [])];
  test(`${name}: the revision is remembered, so a later session is ${later.length} requests`, async () => {
    const server = watch(servers[name]);
    const count = counter(createClient({ url: server.url }), server.id);
    assert.equal(await count(), "1");
    assert.deepEqual(await server.sent(), [runtime === "chromium" ? "server/discover" : "tools/call", ...later]);
    assert.equal(await count(), "2");
    assert.deepEqual(await server.sent(), later);
    await server.idle();
  });
}

for (const name of [...MODERN_SERVERS, ...STATEFUL_SERVERS, ...STATELESS_SERVERS]) {
  test(`${name}: five cold calls at once each run once, after one handshake at most`, async () => {
    const server = watch(servers[name]);
    const results = await createClient({ url: server.url }).session(async (mcp) => {
      const count = () => mcp.callTool(tool("count", { key: server.id })).then(textOf);
      return [...(await Promise.all(Array.from({ length: 5 }, count))).sort(), await count()];
    });
    assert.deepEqual(results, ["1", "2", "3", "4", "5", "6"]);
    assert.equal(await server.count("initialize"), MODERN_SERVERS.includes(name) ? 0 : 1);
    await server.idle();
  });

  test(`${name}: discover names the revision and the server`, async () => {
    const found = await createClient({ url: servers[name] }).session((mcp) => mcp.discover());
    assert.equal(found.protocolVersion, MODERN_SERVERS.includes(name) ? "2026-07-28" : "2025-11-25");
    assert.match(found.serverInfo.name, /^(sdk1|sdk2|python)$/);
    assert.ok(found.capabilities.tools);
    if (name !== "python") assert.equal(found.instructions, "For tests");
  });
}

for (const revision of ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"]) {
  test(`a server that answers with ${revision} is spoken to in it, with its session id`, async () => {
    const server = watch(servers.stateful, { revision });
    await createClient({ url: server.url }).session(async (mcp) => {
      assert.equal(textOf(await mcp.callTool(tool("count", { key: server.id }))), "1");
      assert.equal((await mcp.discover()).protocolVersion, revision);
    });
    const [call, end] = (await server.requests()).slice(-2);
    assert.equal(end.httpMethod, "DELETE");
    assert.match(call.headers["mcp-session-id"], /^[\da-f-]{36}$/);
    assert.equal(end.headers["mcp-session-id"], call.headers["mcp-session-id"]);
    if (revision >= "2025-06-18") assert.equal(call.headers["mcp-protocol-version"], revision);
    await server.idle();
  });
}

for (const name of ["dual", "python", "stateful"]) {
  for (const protocol of ["2025-11-25", "2025-06-18", "2025-03-26"]) {
    test(`${name}: protocol ${protocol} skips detection`, async () => {
      const server = watch(servers[name]);
      assert.equal(await counter(createClient({ url: server.url, protocol }), server.id)(), "1");
      assert.deepEqual((await server.sent()).slice(0, 3), [...HANDSHAKE, "tools/call"]);
      assert.equal((await server.requests("initialize"))[0].message.params.protocolVersion, protocol);
      assert.equal(await server.count("GET"), 0);
      await server.idle();
    });
  }
}

for (const [name, protocol] of [
  ["modern", "2025-11-25"],
  ["stateful", "2026-07-28"],
]) {
  test(`${name}: a pinned revision that it lacks fails, and the tool does not run`, async () => {
    const server = watch(servers[name]);
    await assert.rejects(counter(createClient({ url: server.url, protocol }), server.id)(), { name: "McpError" });
    assert.equal(await counter(createClient({ url: server.url }), server.id)(), "1");
  });
}

test("a 2026 request carries the revision, the method and the client in its headers and _meta", async () => {
  const server = watch(servers.modern);
  const clientInfo = { name: "my-agent", version: "3.1.0" };
  await createClient({ url: server.url, clientInfo }).session((mcp) => mcp.callTool(tool("echo", { text: "" })));
  const [{ headers, message }] = await server.requests("tools/call");
  assert.equal(headers["mcp-protocol-version"], "2026-07-28");
  assert.equal(headers["mcp-method"], "tools/call");
  assert.equal(headers["mcp-name"], "echo");
  assert.equal(headers["content-type"], "application/json");
  assert.equal(message.params._meta["io.modelcontextprotocol/protocolVersion"], "2026-07-28");
  assert.deepEqual(message.params._meta["io.modelcontextprotocol/clientInfo"], clientInfo);
});
