// Tool calls on real servers: results, pages, progress, deadlines, cancellation and credentials.

import { createClient, McpError } from "mayfly-mcp";
import { assert, servers, test } from "../support/portable.mjs";
import { OLDER } from "../support/protocol.mjs";
import { declare, WAITS } from "../support/table.mjs";
import { SHORT_MS } from "../support/wait.mjs";
import { textOf, tool, watch } from "../support/watch.mjs";

const withSession = (url, body, options) => createClient({ url, ...options }).session(body);

for (const name of ["modern", "dual", "python", "stateful", "statefulJson", "stateless", "statelessJson"]) {
  test(`${name}: lists its tools, and echoes any text`, () =>
    withSession(servers[name], async (mcp) => {
      const { tools } = await mcp.listTools();
      assert.deepEqual(
        tools.slice(0, 3).map((each) => each.name),
        ["echo", "count", "progress"],
      );
      assert.equal(tools[0].inputSchema.properties.text.type, "string");
      for (const text of ["", 'a "quote"\r\n\ndata: \\ \u2028 æ 世界 🦋', "é".repeat(100_000)]) {
        assert.equal(textOf(await mcp.callTool(tool("echo", { text }))), text);
      }
    }));
}

for (const name of ["modern", "python", "stateful", "stateless"]) {
  test(`${name}: progress reaches its own call, in order, before the result`, () =>
    withSession(servers[name], async (mcp) => {
      const follow = async (steps) => {
        const seen = [];
        const onProgress = ({ progress, total, message }) => seen.push(`${progress}/${total} ${message}`);
        seen.push(textOf(await mcp.callTool(tool("progress", { steps }), { onProgress })));
        return seen;
      };
      assert.deepEqual(await Promise.all([follow(3), follow(1)]), [
        ["1/3 step 1", "2/3 step 2", "3/3 step 3", "done"],
        ["1/1 step 1", "done"],
      ]);
    }));
}

for (const name of ["modern", "stateful"]) {
  test(`${name}: listTools returns all pages`, async () => {
    const whole = await withSession(servers[name], (mcp) => mcp.listTools());
    const server = watch(servers[name], { pageSize: 3 });
    const paged = await withSession(server.url, (mcp) => mcp.listTools());
    assert.deepEqual(paged.tools, whole.tools);
    assert.equal(paged.nextCursor, undefined);
    const served = (await server.requests("tools/list")).filter(({ status }) => status === 200);
    assert.deepEqual(
      served.map(({ message }) => message.params?.cursor),
      [undefined, "3", "6", "9"],
    );
  });

  test(`${name}: a list of too many pages is a limit error, never a part`, () =>
    assert.rejects(
      withSession(watch(servers[name], { pageSize: 1 }).url, (mcp) => mcp.listTools(), { limits: { pages: 2 } }),
      { kind: "limit", message: /pages/ },
    ));

  test(`${name}: isError resolves, and a JSON-RPC error rejects as rpc`, () =>
    withSession(
      servers[name],
      async (mcp) => {
        assert.equal((await mcp.callTool(tool("fail"))).isError, true);
        const expected = { kind: "rpc", code: -32602, server: "shop", method: "tools/call", message: /missing/ };
        const error = await assert.rejects(mcp.callTool(tool("missing")), expected);
        assert.ok(error instanceof McpError && error instanceof Error);
        assert.equal(error.cause.code, -32602);
      },
      { name: "shop" },
    ));

  test(`${name}: request sends any method`, () =>
    withSession(servers[name], async (mcp) => {
      assert.equal((await mcp.request("example/reverse", { text: "abc" })).text, "cba");
      await assert.rejects(mcp.request("example/absent"), { kind: "rpc", code: -32601 });
    }));

  /** 2026 cancels by closing the stream, and older revisions with a notification. */
  async function assertCancelled(server) {
    await server.noted("cancelled");
    assert.equal(await server.count("notifications/cancelled"), name === "modern" ? 0 : 1);
  }

  test(`${name}: a signal rejects with its reason and cancels the tool, and the session goes on`, async () => {
    const server = watch(servers[name]);
    await withSession(server.url, async (mcp) => {
      const controller = new AbortController();
      const call = assert.rejects(mcp.callTool(tool("wait"), { signal: controller.signal }), { kind: "aborted" });
      await server.noted("started");
      controller.abort("enough");
      assert.equal((await call).cause, "enough");
      await assertCancelled(server);
      assert.equal(textOf(await mcp.callTool(tool("echo", { text: "next" }))), "next");
    });
    await server.idle();
  });

  declare(
    `${name}: a timeout cancels the tool, and does not send it again`,
    async () => {
      const server = watch(servers[name]);
      await withSession(server.url, async (mcp) => {
        await mcp.discover();
        await assert.rejects(mcp.callTool(tool("wait"), { timeout: SHORT_MS }), { kind: "timeout", mayHaveRun: true });
        await assertCancelled(server);
      });
      assert.equal(await server.count("tools/call"), 1);
    },
    WAITS,
  );

  declare(
    `${name}: progress restarts the timeout, but not maxTotalTimeout`,
    () =>
      withSession(servers[name], async (mcp) => {
        await mcp.discover();
        const options = { timeout: SHORT_MS, onProgress() {} };
        const [slow] = await Promise.all([
          mcp.callTool(tool("progress", { steps: SHORT_MS / 50 + 6, delayMs: 50 }), options),
          assert.rejects(
            mcp.callTool(tool("progress", { steps: 600, delayMs: 50 }), { ...options, maxTotalTimeout: 400 }),
            {
              kind: "timeout",
              message: /maxTotalTimeout/,
            },
          ),
        ]);
        assert.equal(textOf(slow), "done");
      }),
    WAITS,
  );

  test(`${name}: the client's, the scope's and the call's headers merge, with the bearer token`, async () => {
    const server = watch(servers[name]);
    const client = createClient({ url: server.url, auth: "service", headers: { "x-a": "client", "x-b": "client" } });
    await client.session((mcp) => mcp.callTool(tool("echo", { text: "" }), { headers: { "x-c": "call" } }), {
      auth: "user",
      headers: new Headers({ "X-B": "scope", "x-c": "scope" }),
    });
    const { headers } = (await server.requests("tools/call")).at(-1);
    assert.deepEqual([headers["x-a"], headers["x-b"], headers["x-c"]], ["client", "scope", "call"]);
    for (const each of await server.requests()) assert.equal(each.headers.authorization, "Bearer user");
  });

  test(`${name}: a supplied fetch, or an object that has one, carries every request`, async () => {
    const marked = (url, init, mark) =>
      fetch(url, { ...init, headers: [...new Headers(init.headers), ["x-via", mark]] });
    const binding = {
      mark: "binding",
      fetch(url, init) {
        return marked(url, init, this.mark);
      },
    };
    for (const [mark, supplied] of Object.entries({ binding, plain: (url, init) => marked(url, init, "plain") })) {
      const server = watch(servers[name]);
      await withSession(server.url, (mcp) => mcp.listTools(), { fetch: supplied });
      assert.deepEqual([...new Set((await server.requests()).map(({ headers }) => headers["x-via"]))], [mark]);
    }
  });
}

test("a 2025 stream that the server closes is resumed by GET, and the tool is not sent again", async () => {
  const server = watch(servers.stateful);
  const steps = [];
  const result = await withSession(
    server.url,
    (mcp) => mcp.callTool(tool("interrupt"), { onProgress: ({ progress }) => steps.push(progress) }),
    { protocol: OLDER },
  );
  assert.equal(textOf(result), "resumed");
  assert.deepEqual(steps, [1]);
  assert.deepEqual((await server.sent()).slice(2), ["tools/call", "GET", "DELETE"]);
  assert.match((await server.requests("GET"))[0].headers["last-event-id"], /^\d+$/);
  await server.idle();
});

test("a session that the server has forgotten is replaced, and the call runs once", async () => {
  const server = watch(servers.stateful);
  await withSession(server.url, async (mcp) => {
    await mcp.discover();
    const [id] = (await server.log()).sessions;
    await (await fetch(server.url, { method: "DELETE", headers: { "mcp-session-id": id } })).text();
    assert.equal(textOf(await mcp.callTool(tool("count", { key: server.id }))), "1");
  });
  assert.equal(await server.count("initialize"), 2);
  await server.idle();
});
