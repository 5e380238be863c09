// A subscription is bounded in memory, and ends with its loop, its scope or its stream.

import { RESPONSE } from "../../servers/fault-script.mjs";
import { assertRan, callEcho } from "../../support/calls.mjs";
import { assert, test } from "../../support/portable.mjs";
import { MODERN, OLDER } from "../../support/protocol.mjs";
import { inBothEras, table, WAITS } from "../../support/table.mjs";
import { SHORT_MS, sleep } from "../../support/wait.mjs";
import { scenario, withServer } from "./scenario.mjs";

const FILTER = { toolsListChanged: true, resourceSubscriptions: ["file:///a"] };
const streamOf = (revision) => (revision === MODERN ? "subscriptions/listen" : "GET");
function change(revision, method, members = "") {
  const meta = revision === MODERN ? '"io.modelcontextprotocol/subscriptionId":$ID' : "";
  return `data: {"jsonrpc":"2.0","method":"notifications/${method}","params":{${members}"_meta":{${meta}}}}\n\n`;
}
const toolsChanged = (revision) => change(revision, "tools/list_changed");
const updated = (revision, uri) => change(revision, "resources/updated", `"uri":"${uri}",`);

async function drain(subscription) {
  const changes = [];
  for await (const each of subscription) changes.push(each);
  return changes;
}

/** Runs `body` with a subscription that the server has accepted. */
function listening(revision, body, { filter = FILTER, ...options } = {}) {
  return withServer({ revision, stream: true }, async (server) => {
    await server.session(async (mcp) => {
      const subscription = mcp.listen(filter);
      await subscription.ready;
      const push = (parts, end) => server.change({ to: streamOf(revision), push: parts, end });
      await body({ server, mcp, subscription, push });
    }, options);
    await server.untilIdle();
  });
}

table("for a slow consumer, repeats of a change are merged and the others kept", inBothEras(), ([revision]) => {
  const body = async ({ subscription, push }) => {
    await push([{ repeat: toolsChanged(revision), times: 3000 }, updated(revision, "file:///a")]);
    let repeats = 0;
    for await (const { method } of subscription) {
      if (method === "notifications/resources/updated") break;
      repeats++;
      await sleep(10);
    }
    assert.ok(repeats >= 1 && repeats < 1000, `${repeats}`);
  };
  return listening(revision, body, { limits: { queuedChanges: 10 } });
});

table(
  "too many different changes end the subscription alone, with `limit`",
  inBothEras(),
  ([revision]) => {
    const uris = Array.from({ length: 8 }, (_, n) => `file:///${n}`);
    const body = async ({ mcp, subscription, push }) => {
      await push(uris.map((uri) => updated(revision, uri)).join(""));
      assertRan(await callEcho(mcp));
      const slowly = async () => {
        for await (const { params } of subscription) await sleep(50).then(() => assert.ok(uris.includes(params.uri)));
      };
      await assert.rejects(slowly(), { kind: "limit", message: /queuedChanges/ });
    };
    return listening(revision, body, { filter: { resourceSubscriptions: uris }, limits: { queuedChanges: 3 } });
  },
  WAITS,
);

table("leaving the loop closes the stream while the session goes on", inBothEras(), ([revision]) =>
  listening(revision, async ({ server, mcp, subscription, push }) => {
    await push(toolsChanged(revision));
    for await (const { method } of subscription) if (method === "notifications/tools/list_changed") break;
    await server.until(({ open }) => open.length === 0);
    assertRan(await callEcho(mcp));
  }),
);

table("the scope's end ends a loop that is waiting", inBothEras(), ([revision]) =>
  listening(revision, async ({ mcp, subscription }) => {
    const loop = drain(subscription);
    await mcp.close();
    assert.deepEqual(await loop, []);
  }),
);

table(
  "the server may end a subscription in either way",
  {
    "a result": 'data: {"jsonrpc":"2.0","id":$ID,"result":{"resultType":"complete"}}\n\n',
    "a cancellation": change(MODERN, "cancelled", '"requestId":$ID,'),
  },
  (ending) =>
    listening(MODERN, async ({ subscription, push }) => {
      await push([toolsChanged(MODERN), ending]);
      assert.equal((await drain(subscription)).length, 1);
    }),
);

table("a stream that keeps dropping ends the loop with an error", inBothEras(), ([revision]) =>
  listening(revision, async ({ server, subscription, push }) => {
    await server.change({ rules: [{ on: streamOf(revision), status: 403 }] });
    await push([], "cut");
    await assert.rejects(drain(subscription), { kind: /^(network|auth)$/ });
  }),
);

table(
  "a subscription that is not accepted rejects `ready` and the loop",
  {
    "no GET stream": [{ revision: OLDER }, /^(http|protocol)$/],
    "a 403": [{ rules: [{ on: "subscriptions/listen", status: 403 }] }, "auth"],
    "an unknown method": [{ rules: [{ on: "subscriptions/listen", sse: RESPONSE }] }, "rpc"],
    silence: [{ rules: [{ on: "subscriptions/listen", sse: "", end: "hang" }] }, "timeout"],
  },
  ([script, kind]) =>
    withServer(script, async (server) => {
      await server.session(async (mcp) => {
        const subscription = mcp.listen(FILTER, { timeout: kind === "timeout" ? 100 : undefined });
        await assert.rejects(subscription.ready, { kind });
        await assert.rejects(drain(subscription), { kind });
      });
      await server.untilIdle();
    }),
);

scenario(
  "a quiet subscription outlives both deadlines",
  {},
  (server) =>
    server.session(
      async (mcp) => {
        const subscription = mcp.listen(FILTER);
        await subscription.ready;
        await sleep(SHORT_MS + 100);
        await server.change({ to: streamOf(MODERN), push: toolsChanged(MODERN) });
        const { value } = await subscription[Symbol.asyncIterator]().next();
        assert.equal(value.method, "notifications/tools/list_changed");
      },
      { timeout: SHORT_MS, maxTotalTimeout: SHORT_MS },
    ),
  WAITS,
);

test("a subscription does not outlive its server's session in silence", () =>
  listening(OLDER, async ({ server, mcp, subscription }) => {
    await server.change({ expire: true });
    assertRan(await callEcho(mcp));
    await assert.rejects(drain(subscription), { kind: "network", message: /session/ });
  }));
