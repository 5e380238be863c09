// The three kinds of scope on real servers, and that each leaves no session, stream or tool running.

import { createClient } from "mayfly-mcp";
import { assert, servers, test } from "../support/portable.mjs";
import { OLDER } from "../support/protocol.mjs";
import { textOf, tool, watch } from "../support/watch.mjs";

/** A body that calls `action` for each chunk that its reader asks for, until `action` returns nothing. */
function pulled(action) {
  const source = {
    async pull(controller) {
      const text = await action();
      if (text === undefined) controller.close();
      else controller.enqueue(new TextEncoder().encode(text));
    },
  };
  return new ReadableStream(source, { highWaterMark: 0 });
}

for (const name of ["modern", "stateful"]) {
  const setUp = () => {
    const server = watch(servers[name]);
    const count = async (mcp) => textOf(await mcp.callTool(tool("count", { key: server.id })));
    return { server, count, client: createClient({ url: server.url }) };
  };

  test(`${name}: a scope with no call sends nothing`, async () => {
    const { server, client } = setUp();
    assert.equal(await client.session(() => 7), 7);
    await client.open().close();
    assert.deepEqual(await server.sent(), []);
  });

  test(`${name}: session rethrows the very value that its body threw, and cleans up`, async () => {
    const { server, client, count } = setUp();
    const mine = { why: "my own" };
    const failing = client.session(async (mcp) => {
      await count(mcp);
      throw mine;
    });
    assert.equal(await assert.rejects(failing), mine);
    assert.deepEqual((await server.log()).sessions, []);
  });

  test(`${name}: the scope's end rejects a running call as closed, and stops its tool`, async () => {
    const { server, client } = setUp();
    let abandoned;
    await client.session(async (mcp) => {
      abandoned = assert.rejects(mcp.callTool(tool("wait")), { kind: "closed" });
      await server.noted("started");
    });
    await abandoned;
    await server.noted("cancelled");
    await server.idle();
  });

  test(`${name}: the scope's signal aborts its calls`, async () => {
    const { server, client } = setUp();
    const controller = new AbortController();
    const scope = client.session((mcp) => mcp.callTool(tool("wait")), { signal: controller.signal });
    const aborted = assert.rejects(scope, { kind: "aborted" });
    await server.noted("started");
    controller.abort();
    await aborted;
    await server.noted("cancelled");
    await server.idle();
  });

  for (const end of ["close", Symbol.asyncDispose]) {
    test(`${name}: open lasts until ${String(end)}, which may be repeated`, async () => {
      const { server, client, count } = setUp();
      const mcp = client.open();
      assert.deepEqual([await count(mcp), await count(mcp)], ["1", "2"]);
      await Promise.all([mcp[end](), mcp[end]()]);
      assert.equal(await server.count("DELETE"), name === "stateful" ? 1 : 0);
      await assert.rejects(count(mcp), { kind: "closed", mayHaveRun: false });
      await server.idle();
    });
  }

  test(`${name}: under respond, a streamed body keeps calling tools until it ends`, async () => {
    const { server, client, count } = setUp();
    let left = 3;
    const response = await client.respond(
      (mcp) =>
        new Response(
          pulled(() => (left-- > 0 ? count(mcp) : undefined)),
          { status: 201, headers: { "x-kept": "yes" } },
        ),
    );
    assert.deepEqual([response.status, response.headers.get("x-kept")], [201, "yes"]);
    assert.equal(await response.text(), "123");
    await server.idle();
  });

  test(`${name}: cancelling a respond body ends the scope`, async () => {
    const { server, client } = setUp();
    const wait = (mcp) => mcp.callTool(tool("wait")).then(textOf, (error) => error.kind);
    const reader = (await client.respond((mcp) => new Response(pulled(() => wait(mcp))))).body.getReader();
    const reading = reader.read().catch(() => {});
    await server.noted("started");
    await reader.cancel();
    await reading;
    await server.noted("cancelled");
    await server.idle();
  });
}

test("with ctx, the result does not wait for DELETE, which runs under waitUntil", async () => {
  const server = watch(servers.stateful);
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const ctx = {
    kept: [],
    waitUntil(work) {
      this.kept.push(work);
    },
  };
  const holdDelete = async (url, init) => {
    if (init.method === "DELETE") await held;
    return fetch(url, init);
  };
  await createClient({ url: server.url, fetch: holdDelete }).session((mcp) => mcp.listTools(), { ctx });
  // A result that waited would have come only once the DELETE was given up.
  release();
  assert.ok(ctx.kept.length > 0);
  await Promise.all(ctx.kept);
  assert.deepEqual([(await server.log()).sessions, await server.count("DELETE")], [[], 1]);
});

test("scopes of one client have their own sessions and tokens", async () => {
  const server = watch(servers.stateful);
  const client = createClient({ url: server.url, protocol: OLDER });
  const users = ["a", "b", "c"];
  await Promise.all(users.map((text) => client.session((mcp) => mcp.callTool(tool("echo", { text })), { auth: text })));
  const calls = await server.requests("tools/call");
  assert.equal(new Set(calls.map(({ headers }) => headers["mcp-session-id"])).size, users.length);
  for (const { headers, message } of calls)
    assert.equal(headers.authorization, `Bearer ${message.params.arguments.text}`);
  await server.idle();
});
