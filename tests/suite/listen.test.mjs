// `listen`, over subscriptions/listen and over the older GET stream with resources/subscribe.

import { createClient } from "mayfly-mcp";
import { assert, servers, test } from "../support/portable.mjs";
import { eventually } from "../support/wait.mjs";
import { tool, watch } from "../support/watch.mjs";

const change = (mcp, what) => mcp.callTool(tool("change", what));

for (const name of ["modern", "stateful"]) {
  const streamsOpen = async (server) =>
    (await server.requests(name === "modern" ? "subscriptions/listen" : "GET")).filter(({ open }) => open).length;

  test(`${name}: yields the changes that were asked for, and leaving the loop closes the stream`, async () => {
    const server = watch(servers[name]);
    await createClient({ url: server.url }).session(async (mcp) => {
      const changes = mcp.listen({ toolsListChanged: true, resourceSubscriptions: ["note://plain"] });
      await changes.ready;
      assert.equal(await streamsOpen(server), 1);
      await change(mcp, { list: "prompts", uris: ["note://image"] });
      await change(mcp, { list: "tools", uris: ["note://plain"] });
      const seen = [];
      for await (const { method, params } of changes) if (seen.push([method, params?.uri]) === 2) break;
      assert.deepEqual(seen, [
        ["notifications/tools/list_changed", undefined],
        ["notifications/resources/updated", "note://plain"],
      ]);
      await eventually(async () => (await streamsOpen(server)) === 0);
      if (name === "stateful") await eventually(() => server.count("resources/unsubscribe"));
    });
    await server.idle();
  });

  test(`${name}: two subscriptions each get their own changes, and one outlives the other`, () =>
    createClient({ url: watch(servers[name]).url }).session(async (mcp) => {
      const filters = [{ promptsListChanged: true }, { resourcesListChanged: true }];
      const subscriptions = filters.map((filter) => mcp.listen(filter));
      await Promise.all(subscriptions.map(({ ready }) => ready));
      for (const [index, list] of ["prompts", "resources"].entries()) {
        await change(mcp, { list });
        const changes = subscriptions[index][Symbol.asyncIterator]();
        assert.equal((await changes.next()).value.method, `notifications/${list}/list_changed`);
        await changes.return();
      }
    }));

  test(`${name}: the scope's end closes a subscription that nobody reads`, async () => {
    const server = watch(servers[name]);
    await createClient({ url: server.url }).session((mcp) => mcp.listen({ toolsListChanged: true }).ready);
    await server.idle();
  });

  test(`${name}: a signal ends a waiting loop as aborted`, () =>
    createClient({ url: watch(servers[name]).url }).session(async (mcp) => {
      const controller = new AbortController();
      const changes = mcp.listen({ toolsListChanged: true }, { signal: controller.signal });
      await changes.ready;
      const waiting = changes[Symbol.asyncIterator]().next();
      controller.abort();
      await assert.rejects(waiting, { kind: "aborted" });
    }));

  /** Announces `uris` and then new tools to a subscription, which is read only once `arrived` holds. */
  function readLate(uris, arrived) {
    const server = watch(servers[name], { ttl: 600_000 });
    const client = createClient({ url: server.url, cacheTtl: 600_000, limits: { queuedChanges: 3 } });
    return client.session(async (mcp) => {
      const changes = mcp.listen({ toolsListChanged: true, resourceSubscriptions: [...new Set(uris)] });
      await changes.ready;
      await mcp.listTools();
      await change(mcp, { uris });
      await change(mcp, { list: "tools" });
      await eventually(() => arrived(mcp, server));
      const seen = [];
      for await (const { params } of changes) {
        if (!params?.uri) break;
        seen.push(params.uri);
      }
      return seen;
    });
  }

  test(`${name}: a slow consumer gets repeats of one change as one`, async () => {
    async function cacheIsStale(mcp, server) {
      await server.sent();
      await mcp.listTools();
      return (await server.sent()).includes("tools/list");
    }
    const uris = [...Array(50).fill("note://a"), "note://b"];
    assert.deepEqual(await readLate(uris, cacheIsStale), ["note://a", "note://b"]);
  });

  test(`${name}: a slow consumer's queue is bounded, and its stream is closed`, () => {
    const uris = [..."abcdef"].map((letter) => `note://${letter}`);
    const reading = readLate(uris, async (_, server) => (await streamsOpen(server)) === 0);
    return assert.rejects(reading, { kind: "limit", message: /queuedChanges/ });
  });
}

test("a server with no GET stream rejects listen, and does not seem merely quiet", () =>
  createClient({ url: servers.stateless }).session((mcp) =>
    assert.rejects(mcp.listen({ toolsListChanged: true }).ready, { name: "McpError", status: 405 }),
  ));
