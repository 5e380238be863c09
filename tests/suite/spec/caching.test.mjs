// Which results are kept, and the subscriptions that make one stale. ../cache.test.mjs has the official server.

import { eventStream, inTurn, memoryFetch, resultFor } from "../../servers/memory.mjs";
import { callEcho, listTools } from "../../support/calls.mjs";
import { recordDiagnostics } from "../../support/diagnostics.mjs";
import { modernClient } from "../../support/memory-client.mjs";
import { assert, test } from "../../support/portable.mjs";
import { table } from "../../support/table.mjs";

const FRESH = { ttlMs: 600_000, cacheScope: "public" };
const CHANGED = { method: "notifications/tools/list_changed" };
const read = async (mcp, options, uri = "file:///a") => (await mcp.readResource({ uri }, options)).contents[0];

table(
  "hints make no other result cacheable",
  {
    "a tool call": callEcho,
    "a prompt": (mcp) => mcp.getPrompt({ name: "p" }),
    "a completion": (mcp) => mcp.complete({ ref: { type: "ref/prompt", name: "p" }, argument: {} }),
    "an extension's": (mcp) => mcp.request("example/list"),
    "a read with state": (mcp) => mcp.readResource({ uri: "file:///a", requestState: "s" }),
    "a read with answers": (mcp) => mcp.readResource({ uri: "file:///a", inputResponses: {} }),
  },
  async (call) => {
    const fetch = memoryFetch(inTurn({ ...FRESH, contents: [] }));
    await modernClient(fetch).session((mcp) => call(mcp).then(() => call(mcp)));
    assert.equal(fetch.requests.length, 2);
  },
);

table(
  "a list holds only as long, and for as many, as each of its pages",
  {
    "both fresh and public": [FRESH, FRESH, 2],
    "the first stale": [{ ...FRESH, ttlMs: 0 }, FRESH, 4],
    "the last stale": [FRESH, { ...FRESH, ttlMs: 0 }, 4],
    "the first private": [{ ...FRESH, cacheScope: "private" }, FRESH, 4],
    "the last of an unknown scope": [FRESH, { ...FRESH, cacheScope: "shared" }, 4],
  },
  async ([first, last, requests]) => {
    const fetch = memoryFetch((message) =>
      resultFor(message, message.params.cursor ? { ...last, tools: [] } : { ...first, tools: [], nextCursor: "1" }),
    );
    const client = modernClient(fetch);
    for (const auth of ["ann", "bob"]) await client.session(listTools, { auth });
    assert.equal(fetch.requests.length, requests);
  },
);

test("an entry serves neither other _meta nor other capabilities", async () => {
  const fetch = memoryFetch(inTurn({ ...FRESH, tools: [] }));
  const client = modernClient(fetch);
  for (let times = 0; times < 2; times++) {
    await client.session(listTools);
    await client.session((mcp) => mcp.listTools({ _meta: { "com.example/language": "no" } }));
    await client.session(listTools, { onRoots: () => ({ roots: [] }) });
    assert.equal(fetch.requests.length, 3);
  }
});

test("an entry that a bypass went past does not come back", () => {
  const fetch = memoryFetch(inTurn({ ttlMs: 60_000, contents: [1] }, { contents: [2] }, { contents: [3] }));
  return modernClient(fetch).session(async (mcp) => {
    assert.deepEqual([await read(mcp), await read(mcp, { cache: false }), await read(mcp)], [1, 2, 3]);
  });
});

test("the least recently used entry is the one that leaves", async () => {
  const fetch = memoryFetch(inTurn({ ...FRESH, contents: ["x".repeat(10_000)] }));
  await modernClient(fetch, { limits: { cacheBytes: 25_000 } }).session(async (mcp) => {
    for (const name of "abacab") await read(mcp, {}, `file:///${name}`);
  });
  assert.equal(fetch.requests.map(({ message }) => message.params.uri.at(-1)).join(""), "abcb");
});

/** Runs `body` while subscribed to a server that grants `granted`, and whose lists wait for `beforeList`. */
function subscribed(body, { filter = { toolsListChanged: true }, granted = filter, beforeList, ...options } = {}) {
  const stream = eventStream();
  stream.send({ method: "notifications/subscriptions/acknowledged", params: { notifications: granted } });
  const fetch = memoryFetch(async (message) => {
    if (message.method === "subscriptions/listen") return stream.response;
    await beforeList?.();
    return resultFor(message, { ...FRESH, tools: [] });
  });
  return modernClient(fetch, options).session(async (mcp) => {
    const subscription = mcp.listen(filter);
    await subscription.ready;
    await body({ mcp, fetch, stream, changes: subscription[Symbol.asyncIterator]() });
  });
}

test("a reply that was in flight when its change came is not kept", () => {
  let overtake;
  const body = async ({ mcp, fetch, stream, changes }) => {
    overtake = () => ((overtake = undefined), stream.send(CHANGED), changes.next());
    for (let times = 0; times < 3; times++) await listTools(mcp);
    assert.equal(fetch.sent("tools/list").length, 2);
  };
  return subscribed(body, { beforeList: () => overtake?.() });
});

test("a subscription that breaks leaves nothing fresh, as changes may have been missed", () =>
  subscribed(async ({ mcp, fetch, stream, changes }) => {
    await listTools(mcp);
    stream.end();
    await assert.rejects(changes.next(), { kind: "network" });
    await listTools(mcp);
    assert.deepEqual([fetch.sent("tools/list").length, fetch.sent("subscriptions/listen").length], [2, 1]);
  }));

test("a filter goes out as it is, and each part that is not granted draws a warning", () => {
  const filter = { toolsListChanged: true, promptsListChanged: true, resourceSubscriptions: ["a:", "b:"] };
  const { onDiagnostic, ofType } = recordDiagnostics();
  const body = ({ fetch }) => {
    assert.deepEqual(fetch.requests[0].message.params.notifications, filter);
    assert.match(
      ofType("warning")
        .map(({ reason }) => reason)
        .join("\n"),
      /^.*promptsListChanged.*\n.*resourceSubscriptions.*$/,
    );
  };
  return subscribed(body, { filter, granted: { toolsListChanged: true, resourceSubscriptions: ["a:"] }, onDiagnostic });
});

test("a subscription to tasks yields their notifications", () => {
  const change = { method: "notifications/tasks", params: { taskId: "T", status: "completed" } };
  const body = async ({ stream, changes }) => {
    stream.send(change);
    assert.deepEqual((await changes.next()).value, change);
  };
  return subscribed(body, { filter: { taskIds: ["T"] } });
});
