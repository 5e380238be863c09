// The hub over real servers of both eras.

import { createClient, createHub, McpError } from "mayfly-mcp";
import { MEMORY_URL, memoryFetch, resultFor } from "../servers/memory.mjs";
import { mapStore } from "../support/map-store.mjs";
import { assert, servers, test } from "../support/portable.mjs";
import { MODERN } from "../support/protocol.mjs";
import { textOf, tool, watch } from "../support/watch.mjs";

const namesIn = ({ tools }) => tools.map(({ name }) => name);
const list = (config, options) => createHub(config, options).session((mcp) => mcp.listTools());
const down = (status) => ({ url: servers.modern, retries: 0, fetch: () => new Response("Down", { status }) });

/** A fetch that lets no request out before `wait(signal)` has settled. */
const after = (wait) => (url, init) => wait(init.signal).then(() => fetch(url, init));
const untilAborted = (signal) => new Promise((resolve) => signal.addEventListener("abort", resolve));

test("lists every server's tools as server__tool, and calls each at its own server", async () => {
  const [fresh, old] = [watch(servers.modern), watch(servers.stateful)];
  const hub = createHub({
    fresh: createClient({ url: fresh.url }),
    old: { url: old.url },
    py: { url: servers.python },
  });
  await hub.session(async (mcp) => {
    const { tools, failures } = await mcp.listTools();
    assert.deepEqual(failures, []);
    assert.deepEqual(
      tools.filter(({ originalName }) => originalName === "echo").map(({ name, server }) => [name, server]),
      [
        ["fresh__echo", "fresh"],
        ["old__echo", "old"],
        ["py__echo", "py"],
      ],
    );
    assert.equal(tools.length, 23);
    assert.equal(textOf(await mcp.callTool(tool("old__echo", { text: "hi" }))), "hi");
    assert.equal((await mcp.server("fresh").readResource({ uri: "note://plain" })).contents[0].text, "A plain note");
  });
  assert.deepEqual([await fresh.count("tools/call"), await old.count("tools/call")], [0, 1]);
  await old.idle();
});

test("five servers are asked at once, and the order does not depend on who answers first", async () => {
  const keys = ["a", "b", "c", "d", "e"];
  // No server answers until all five have been asked; then they go in reverse.
  const gates = [];
  const gated = () =>
    new Promise((open) => {
      if (gates.push(open) === keys.length) gates.reverse().forEach((each, index) => setTimeout(each, index * 20));
    });
  const config = Object.fromEntries(
    keys.map((key) => [key, { url: servers.modern, protocol: MODERN, fetch: after(gated) }]),
  );
  assert.deepEqual([...new Set((await list(config)).tools.map(({ server }) => server))], keys);
});

test("a server that fails makes the list fail, naming it and keeping every other failure", async () => {
  const config = {
    good: { url: servers.modern },
    first: down(503),
    spare: { ...down(500), optional: true },
    last: down(502),
  };
  const error = await assert.rejects(list(config), { kind: "http", server: "first", status: 503, message: /first/ });
  assert.deepEqual(
    error.failures.map(({ server, status }) => `${server} ${status}`),
    ["first 503", "spare 500", "last 502"],
  );
});

test("optional servers fail into failures, each under its own deadline", async () => {
  const hanging = { url: servers.modern, timeout: 100, fetch: after(untilAborted), optional: true };
  const broken = { client: createClient(down(503)), optional: true };
  const { tools, failures } = await list({ hanging, good: { url: servers.stateful }, broken });
  assert.deepEqual([...new Set(tools.map(({ server }) => server))], ["good"]);
  assert.deepEqual(
    failures.map(({ server, kind }) => `${server} ${kind}`),
    ["hanging timeout", "broken http"],
  );
  assert.ok(failures.every((failure) => failure instanceof McpError));
});

test("a dropped tool is among the failures", async () => {
  const { failures } = await list({ shop: { url: watch(servers.modern, { badTool: 1 }).url } });
  assert.equal(failures.length, 1);
  assert.match(failures[0].message, /shop.*bad/);
});

const AWKWARD = ["a b", "a.b", "a_b", "a__b", "a_", "a", "世界", "x".repeat(80), `${"x".repeat(80)}y`];

test("names are short, plain and distinct, and do not depend on the other servers", async () => {
  const names = namesIn(await list(Object.fromEntries(AWKWARD.map((key) => [key, { url: servers.python }]))));
  assert.equal(new Set(names).size, AWKWARD.length * 3);
  for (const name of names) assert.match(name, /^[\w-]{1,64}$/);
  for (const [index, key] of AWKWARD.entries()) {
    assert.deepEqual(namesIn(await list({ [key]: { url: servers.python } })), names.slice(index * 3, index * 3 + 3));
  }
});

test("a new hub routes a name, changed or not, by contacting that server only", async () => {
  for (const key of ["plain", ...AWKWARD]) {
    const [echo] = namesIn(await list({ [key]: { url: servers.modern } }));
    const [own, others] = [watch(servers.modern), watch(servers.modern)];
    const config = Object.fromEntries(AWKWARD.map((each) => [each, { url: others.url }]));
    const result = await createHub({ ...config, [key]: { url: own.url } }).session((mcp) =>
      mcp.callTool(tool(echo, { text: key })),
    );
    assert.equal(textOf(result), key);
    assert.deepEqual([await own.count("tools/call"), await others.count()], [1, 0], key);
  }
});

test("a name of no server is a usage error", () =>
  createHub({ shop: { url: servers.modern } }).session(async (mcp) => {
    for (const name of ["echo", "other__echo"]) await assert.rejects(mcp.callTool(tool(name)), { kind: "usage" });
  }));

for (const [kind, filter] of Object.entries({
  names: ["shop__echo"],
  predicate: (each) => each.originalName === "echo",
})) {
  test(`a filter of ${kind} hides tools and blocks their calls, listed or not`, async () => {
    const server = watch(servers.modern);
    await createHub({ shop: { url: server.url } }, { filter }).session(async (mcp) => {
      await assert.rejects(mcp.callTool(tool("shop__count")), { kind: "usage", mayHaveRun: false });
      assert.deepEqual(namesIn(await mcp.listTools()), ["shop__echo"]);
      await assert.rejects(mcp.callTool(tool("shop__count")), { kind: "usage" });
      assert.equal(textOf(await mcp.callTool(tool("shop__echo", { text: "hi" }))), "hi");
    });
    assert.equal(await server.count("tools/call"), 1);
  });
}

test("credentials go to their own server only, and cannot be broadcast", async () => {
  const [a, b, c] = [watch(servers.modern), watch(servers.stateful), watch(servers.modern)];
  const hub = createHub({ a: { url: a.url, auth: "token-a" }, b: { url: b.url }, c: { url: c.url } });
  await hub.session((mcp) => mcp.listTools(), { servers: { b: { auth: "token-b" } } });
  const tokensAt = async (server) => [
    ...new Set((await server.requests()).map(({ headers }) => headers.authorization)),
  ];
  assert.deepEqual(await Promise.all([a, b, c].map(tokensAt)), [["Bearer token-a"], ["Bearer token-b"], [undefined]]);
  for (const scope of [{ auth: "all" }, { headers: { "x-key": "all" } }, { servers: { typo: { auth: "x" } } }]) {
    await assert.rejects(
      hub.session((mcp) => mcp.listTools(), scope),
      { kind: "usage" },
    );
  }
});

test("handlers learn which server asks, and respond ends every session", async () => {
  const old = watch(servers.stateful);
  const onElicit = (_, { server }) => ({ action: "accept", content: { name: server } });
  const response = await createHub({ fresh: { url: servers.modern }, old: { url: old.url } }).respond(
    async (mcp) => {
      const ask = async (key) => JSON.parse(textOf(await mcp.callTool(tool(`${key}__ask`, { questions: ["form"] }))));
      return Response.json([...(await ask("fresh")), ...(await ask("old"))].map(({ content }) => content.name));
    },
    { onElicit },
  );
  assert.deepEqual(await response.json(), ["fresh", "old"]);
  await old.idle();
});

test("a scope's cache store and diagnostics serve every server", async () => {
  const cacheStore = mapStore();
  const hits = [];
  const onDiagnostic = ({ type, server, reason }) => type === "cache-hit" && hits.push(`${server} ${reason}`);
  const config = {
    a: { url: watch(servers.stateful).url, cacheTtl: 60_000 },
    b: { url: watch(servers.stateful).url, cacheTtl: 60_000 },
  };
  const listInNewHub = () => createHub(config).session((mcp) => mcp.listTools(), { cacheStore, onDiagnostic });
  assert.deepEqual(namesIn(await listInNewHub()), namesIn(await listInNewHub()));
  assert.deepEqual(hits.sort(), ["a store", "b store"]);
});

test("a server's missing credentials never fall back to its client's", () => {
  const hub = createHub({ a: { url: MEMORY_URL, auth: "service" } });
  assert.throws(() => hub.open({ servers: { a: undefined } }), { kind: "usage" });
});

test("a `dropped` that the server made up is no failure", async () => {
  const fetch = memoryFetch((message) => resultFor(message, { tools: [], dropped: [{ name: "made up" }] }));
  assert.deepEqual((await list({ a: { url: MEMORY_URL, protocol: MODERN, fetch } })).failures, []);
});
