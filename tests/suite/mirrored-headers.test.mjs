// The 2026 headers that mirror a request's body, checked by the official server.

import { createClient } from "mayfly-mcp";
import { assert, servers, test } from "../support/portable.mjs";
import { MODERN } from "../support/protocol.mjs";
import { textOf, tool, watch } from "../support/watch.mjs";

const mirrored = ({ headers }) => ["region", "shard", "dry"].map((name) => headers[`mcp-param-${name}`]);
const wrapped = (text) => `=?base64?${btoa(String.fromCharCode(...new TextEncoder().encode(text)))}?=`;
const pinned = (server) => createClient({ url: server.url, protocol: MODERN });

test("annotated arguments are mirrored, nested ones too, and absent ones are left out", async () => {
  const server = watch(servers.modern);
  await pinned(server).session(async (mcp) => {
    await mcp.listTools();
    await mcp.callTool(tool("route", { region: "eu north", options: { shard: -7, dry: false } }));
    await mcp.callTool(tool("route", { region: "" }));
  });
  assert.deepEqual(await server.sent(), ["tools/list", "tools/call", "tools/call"]);
  assert.deepEqual((await server.requests("tools/call")).map(mirrored), [
    ["eu north", "-7", "false"],
    ["", undefined, undefined],
  ]);
});

test("values that a header cannot hold are wrapped in Base64", async () => {
  const server = watch(servers.modern);
  const regions = ["Tromsø 🦋", " padded ", "a\r\nx-injected: 1", "=?base64?YQ==?="];
  await pinned(server).session(async (mcp) => {
    await mcp.listTools();
    for (const region of regions) {
      assert.deepEqual(JSON.parse(textOf(await mcp.callTool(tool("route", { region })))), { region });
    }
    await mcp.readResource({ uri: "note://blåbær" });
  });
  assert.deepEqual(
    (await server.requests("tools/call")).map((call) => mirrored(call)[0]),
    regions.map(wrapped),
  );
  assert.equal((await server.requests("resources/read"))[0].headers["mcp-name"], wrapped("note://blåbær"));
});

test("a cold call that did not know the schema lists the tools, and runs once", async () => {
  const server = watch(servers.modern);
  await pinned(server).session((mcp) => mcp.callTool(tool("route", { region: "eu" })));
  assert.deepEqual(await server.sent(), ["tools/call", "tools/list", "tools/call"]);
  assert.deepEqual((await server.log()).notes, ["routed"]);
});

test("a tool with a bad annotation is dropped on 2026 with its reason, and kept on older revisions", async () => {
  const list = (name) =>
    createClient({ url: watch(servers[name], { badTool: 1 }).url }).session((mcp) => mcp.listTools());
  const isBad = ({ name }) => name === "bad";
  const modern = await list("modern");
  assert.equal(modern.tools.length, 10);
  assert.ok(!modern.tools.some(isBad));
  assert.deepEqual(modern.dropped.map(isBad), [true]);
  assert.match(modern.dropped[0].reason, /x-mcp-header/);
  const older = await list("stateful");
  assert.ok(older.tools.some(isBad));
  assert.equal(older.dropped, undefined);
});
