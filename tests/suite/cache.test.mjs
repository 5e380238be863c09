// Caching by the official server's ttlMs and cacheScope, in memory and in a store.

import { createClient } from "mayfly-mcp";
import { mapStore } from "../support/map-store.mjs";
import { assert, servers, test } from "../support/portable.mjs";
import { sleep } from "../support/wait.mjs";
import { tool, watch } from "../support/watch.mjs";

const LONG = 600_000;

/** `lists(scope)` lists the tools in a new session, and returns how many lists the server has served in all. */
function setUp(settings, options, name = "modern") {
  const server = watch(servers[name], settings);
  const client = createClient({ url: server.url, ...options });
  async function lists(scope, callOptions, through = client) {
    const { tools } = await through.session((mcp) => mcp.listTools(callOptions), scope);
    assert.equal(tools.length, 10);
    return (await server.requests("tools/list")).filter(({ status }) => status === 200).length;
  }
  const inNewClient = (scope) => lists(scope, {}, createClient({ url: server.url, ...options }));
  return { server, client, lists, inNewClient };
}

test("fresh answers cost no request in a later session", async () => {
  const { server, client } = setUp({ ttl: LONG, pageSize: 2 });
  const askAll = async (mcp) => [
    await mcp.discover(),
    await mcp.listTools(),
    await mcp.listPrompts(),
    await mcp.listResources(),
    await mcp.listResourceTemplates(),
    await mcp.readResource({ uri: "note://plain" }),
    await mcp.readResource({ uri: "note://image" }),
  ];
  const first = await client.session(askAll);
  assert.equal(first.at(-1).contents[0].uri, "note://image");
  await server.sent();
  assert.deepEqual(await client.session(askAll), first);
  assert.deepEqual(await server.sent(), []);
});

test("a ttlMs of 0, or one that has passed, is stale", async () => {
  for (const ttl of [0, 30]) {
    const { lists } = setUp({ ttl });
    await lists();
    await sleep(60);
    assert.equal(await lists(), 2);
  }
});

test("cache: false asks the server", async () => {
  const { lists } = setUp({ ttl: LONG });
  assert.deepEqual([await lists(), await lists({}, { cache: false }), await lists()], [1, 2, 2]);
});

test("an older server's lists are kept only with cacheTtl, and then need no handshake", async () => {
  const plain = setUp({}, {}, "stateful");
  assert.deepEqual([await plain.lists(), await plain.lists()], [1, 2]);
  const { server, lists } = setUp({}, { cacheTtl: LONG }, "stateful");
  await lists();
  await server.sent();
  await lists();
  assert.deepEqual(await server.sent(), []);
});

test("a private entry crosses sessions only under the same token and headers", async () => {
  const { lists } = setUp({ ttl: LONG, scope: "private" });
  const tenant = (id) => ({ auth: "a", headers: { "x-tenant": id } });
  const scopes = [{ auth: "a" }, { auth: "a" }, { auth: "b" }, {}, tenant("1"), tenant("1"), tenant("2")];
  const totals = [];
  for (const scope of scopes) totals.push(await lists(scope));
  assert.deepEqual(totals, [1, 1, 2, 3, 4, 4, 5]);
  assert.equal(await lists({ auth: "a" }, { headers: { "x-tenant": "3" } }), 6);
  assert.equal(await lists({ auth: () => "c" }), 7);
  assert.equal(await lists({ auth: () => "d" }), 8);
});

test("a private entry never crosses sessions under a supplied fetch", async () => {
  const { lists } = setUp({ ttl: LONG, scope: "private" }, { fetch: (url, init) => fetch(url, init) });
  assert.deepEqual([await lists(), await lists()], [1, 2]);
});

test("a public entry serves every user", async () => {
  const { lists } = setUp({ ttl: LONG, scope: "public" });
  assert.deepEqual([await lists({ auth: "a" }), await lists({ auth: "b" })], [1, 1]);
});

test("changing a returned value never changes the cache", async () => {
  const { server, client } = setUp({ ttl: LONG });
  for (let round = 0; round < 3; round++) {
    const { tools } = await client.session((mcp) => mcp.listTools());
    assert.deepEqual([tools.length, tools[0].inputSchema.type], [10, "object"]);
    tools.pop();
    tools[0].inputSchema.type = "changed";
  }
  assert.equal(await server.count("tools/list"), 1);
});

test("an answer that needed input is not cached", async () => {
  const names = ["Kim", "Lee"];
  const { client } = setUp({ ttl: LONG }, { onElicit: () => ({ action: "accept", content: { name: names.shift() } }) });
  const read = async () => (await client.session((mcp) => mcp.readResource({ uri: "note://locked" }))).contents[0].text;
  assert.deepEqual([await read(), await read()], ["Kim", "Lee"]);
});

test("an entry larger than cacheBytes is not kept", async () => {
  const { lists } = setUp({ ttl: LONG }, { limits: { cacheBytes: 500 } });
  assert.deepEqual([await lists(), await lists()], [1, 2]);
});

for (const name of ["modern", "stateful"]) {
  test(`${name}: a change notification makes its entry stale, and no other`, async () => {
    const { server, client } = setUp({ ttl: LONG }, { cacheTtl: LONG }, name);
    await client.session(async (mcp) => {
      const changes = mcp.listen({ toolsListChanged: true, resourceSubscriptions: ["note://plain"] });
      await changes.ready;
      const iterator = changes[Symbol.asyncIterator]();
      async function askedAfter(change) {
        if (change) await Promise.all([mcp.callTool(tool("change", change)), iterator.next()]);
        await server.sent();
        await mcp.listTools();
        await mcp.listPrompts();
        await mcp.readResource({ uri: "note://plain" });
        return server.sent();
      }
      assert.deepEqual(await askedAfter(), ["tools/list", "prompts/list", "resources/read"]);
      assert.deepEqual(await askedAfter({ list: "tools" }), ["tools/list"]);
      assert.deepEqual(await askedAfter({ uris: ["note://plain"] }), ["resources/read"]);
    });
  });
}

test("a store gives a new client the list, under the same token only, and holds no secret", async () => {
  const cacheStore = mapStore();
  const { inNewClient } = setUp(
    { ttl: LONG, key: "s3cret-query" },
    { cacheStore, headers: { "x-key": "s3cret-header" } },
  );
  const totals = [];
  for (const auth of ["s3cret-a", "s3cret-a", "s3cret-b"]) totals.push(await inNewClient({ auth }));
  assert.deepEqual(totals, [1, 1, 2]);
  assert.ok(!JSON.stringify([...cacheStore.entries]).includes("s3cret"));
});

test("a store gives a new client an older server's revision", async () => {
  const { server, inNewClient } = setUp({}, { cacheStore: mapStore() }, "stateful");
  await inNewClient();
  await server.sent();
  await inNewClient();
  assert.deepEqual(await server.sent(), ["initialize", "notifications/initialized", "tools/list", "DELETE"]);
});

test("a corrupt store only costs a request", async () => {
  const cacheStore = mapStore();
  const { inNewClient } = setUp({ ttl: LONG }, { cacheStore });
  let total = await inNewClient();
  for (const spoil of [() => "", () => "null", () => '{"version":99}', (text) => text.slice(0, -9)]) {
    for (const [key, value] of cacheStore.entries) cacheStore.entries.set(key, spoil(value));
    assert.equal(await inNewClient(), ++total);
  }
});

test("a failing store only costs a request", async () => {
  const rejecting = () => Promise.reject(new Error("down"));
  const throwing = () => {
    throw new Error("down");
  };
  for (const fail of [rejecting, throwing]) {
    const { inNewClient } = setUp({ ttl: LONG }, { cacheStore: { get: fail, put: fail, delete: fail } });
    assert.deepEqual([await inNewClient(), await inNewClient()], [1, 2]);
  }
});
