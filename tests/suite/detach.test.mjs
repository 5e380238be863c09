// `detach` and `resume`: a server's session goes on in a later scope.

import { createClient } from "mayfly-mcp";
import { assert, servers, test } from "../support/portable.mjs";
import { textOf, tool, watch } from "../support/watch.mjs";

async function detached(server) {
  const mcp = createClient({ url: server.url, auth: "s3cret" }).open();
  await mcp.callTool(tool("count", { key: server.id }));
  const handle = JSON.stringify(await mcp.detach());
  await assert.rejects(mcp.listTools(), { kind: "closed" });
  assert.ok(!handle.includes("s3cret"));
  await server.sent();
  return JSON.parse(handle);
}

const countIn = async (server, resume) =>
  textOf(
    await createClient({ url: server.url }).session((mcp) => mcp.callTool(tool("count", { key: server.id })), {
      resume,
    }),
  );

test("another client goes on with the session, with no handshake, and ends it", async () => {
  const server = watch(servers.stateful);
  const handle = await detached(server);
  const { sessions } = await server.log();
  assert.equal(sessions.length, 1);
  assert.equal(await countIn(server, handle), "2");
  assert.deepEqual(await server.sent(), ["tools/call", "DELETE"]);
  assert.equal((await server.requests("tools/call")).at(-1).headers["mcp-session-id"], sessions[0]);
  await server.idle();
});

test("scopes that resume one handle at once get their own answers", async () => {
  const server = watch(servers.stateful);
  const resume = await detached(server);
  const client = createClient({ url: server.url });
  const texts = ["a", "b", "c"];
  async function echo(text) {
    const mcp = client.open({ resume });
    const result = await mcp.callTool(tool("echo", { text }));
    await mcp.detach();
    return textOf(result);
  }
  assert.deepEqual(await Promise.all(texts.map(echo)), texts);
  const ids = (await server.requests("tools/call")).slice(-4).map(({ message }) => message.id);
  assert.equal(new Set(ids).size, 4);
});

test("a session that has ended rejects the call, which never runs on empty state", async () => {
  const server = watch(servers.stateful);
  const handle = await detached(server);
  assert.equal(await countIn(server, handle), "2");
  await assert.rejects(countIn(server, handle), { name: "McpError", status: 404, mayHaveRun: false });
  assert.equal(await server.count("initialize"), 1);
  assert.equal(await countIn(server), "3");
});

test("a handle for another URL is refused before anything is sent", async () => {
  const handle = await detached(watch(servers.stateful));
  const other = watch(servers.statefulJson);
  await assert.rejects(countIn(other, handle), { kind: "usage" });
  assert.deepEqual(await other.sent(), []);
});

for (const name of ["modern", "stateless"]) {
  test(`${name}: the same code works where there is no session`, async () => {
    const server = watch(servers[name]);
    assert.equal(await countIn(server, await detached(server)), "2");
  });
}
