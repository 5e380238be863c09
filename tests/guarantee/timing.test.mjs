// The documented deadlines and intervals, to the millisecond, on a virtual clock.

import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { eventStream, inTurn, memoryFetch, olderFetch, resultFor } from "../servers/memory.mjs";
import { callEcho, listTools } from "../support/calls.mjs";
import { modernClient, olderClient } from "../support/memory-client.mjs";
import { isModern } from "../support/protocol.mjs";
import { seeded } from "../support/seeded.mjs";
import { never } from "../support/wait.mjs";
import { VirtualClock } from "./virtual-clock.mjs";

/** `body` gets the time since its start, and a wait. */
function timed(name, body) {
  test(name, () => {
    const clock = new VirtualClock();
    const started = clock.now;
    const run = () =>
      clock.runUntil(
        body(
          () => clock.now - started,
          (ms) => clock.sleep(ms),
        ),
      );
    return clock.installedFor(seeded(1).fraction, run);
  });
}

timed("by default silence ends a call after a minute", async (elapsed) => {
  await assert.rejects(modernClient(never).session(callEcho), { kind: "timeout" });
  assert.equal(elapsed(), 60_000);
});

timed("by default progress keeps a call alive for ten minutes", async (elapsed, wait) => {
  async function report(stream, progressToken) {
    for (let progress = 0; progress < 20; progress++) {
      await wait(59_000);
      stream.send({ method: "notifications/progress", params: { progressToken, progress } });
    }
  }
  const fetch = memoryFetch(({ params }) => {
    const stream = eventStream();
    void report(stream, params._meta.progressToken);
    return stream.response;
  });
  await assert.rejects(modernClient(fetch).session(callEcho), { kind: "timeout", message: /maxTotalTimeout/ });
  assert.equal(elapsed(), 600_000);
});

const deafTo = (httpMethod) =>
  olderFetch((message, { method }) =>
    method === httpMethod ? never() : message.method === "tools/call" && resultFor(message, {}),
  );

timed("an unanswered DELETE holds the result for under a second, and under ctx not at all", async (elapsed) => {
  const fetch = deafTo("DELETE");
  await olderClient(fetch).session(callEcho, { ctx: { waitUntil() {} } });
  assert.equal(elapsed(), 0);
  await olderClient(fetch).session(callEcho);
  assert.ok(elapsed() < 1000, `${elapsed()} ms`);
  assert.equal(fetch.sent("DELETE").length, 2);
});

timed("a GET stream whose headers never come holds only the first call, and for under a second", (elapsed) =>
  olderClient(deafTo("GET"), { onLog() {} }).session(async (mcp) => {
    await callEcho(mcp);
    const first = elapsed();
    assert.ok(first > 0 && first < 1000, `${first} ms`);
    await callEcho(mcp);
    assert.equal(elapsed(), first);
  }),
);

timed("an entry is fresh for ttlMs from its receipt, and is fetched again only when it is wanted", async (_, wait) => {
  const fetch = memoryFetch((message) => wait(300).then(() => resultFor(message, { tools: [], ttlMs: 1000 })));
  await modernClient(fetch).session(async (mcp) => {
    const requestsAfter = (ms) =>
      wait(ms)
        .then(() => listTools(mcp))
        .then(() => fetch.requests.length);
    assert.deepEqual([await requestsAfter(0), await requestsAfter(999), await requestsAfter(1)], [1, 1, 2]);
    await wait(60_000);
    assert.equal(fetch.requests.length, 2);
  });
});

/** Answers with `results` in turn, and returns the time of each request. */
async function timesOfRequests(elapsed, ...results) {
  const [reply, times] = [inTurn(...results), []];
  await modernClient(memoryFetch((message) => (times.push(elapsed()), reply(message)))).session(callEcho);
  return times;
}

timed("a task is polled at its latest interval, which is not idle time", async (elapsed) => {
  const working = (pollIntervalMs) => ({ taskId: "T", status: "working", pollIntervalMs });
  const states = [
    { ...working(300), resultType: "task" },
    working(90_000),
    working(50),
    { status: "completed", result: {} },
  ];
  assert.deepEqual(await timesOfRequests(elapsed, ...states), [0, 300, 90_300, 90_350]);
});

timed("a server that keeps sending state alone is not asked in a tight loop", async (elapsed) => {
  const times = await timesOfRequests(
    elapsed,
    ...Array(5).fill({ resultType: "input_required", requestState: "s" }),
    {},
  );
  for (let round = 2; round <= 5; round++) assert.ok(times[round] - times[round - 1] >= 50, String(times));
});

timed("a broken 2025 reply is resumed exactly when its retry field says", async (elapsed) => {
  const [first, resumed] = [eventStream(), eventStream()];
  const fetch = olderFetch(({ id, method }, init) => {
    if (init.method === "GET") return resumed.response;
    if (method !== "tools/call") return undefined;
    first.write("id: a\nretry: 20000\ndata:\n\n");
    first.end();
    resumed.send({ id, result: {} });
    return first.response;
  });
  assert.equal(await olderClient(fetch).session((mcp) => callEcho(mcp).then(elapsed)), 20_000);
});

timed("an older server is tried in the 2026 form again after an hour", async (_, wait) => {
  const fetch = olderFetch(
    (message) => message.method === "tools/call" && !isModern(message) && resultFor(message, {}),
  );
  const client = olderClient(fetch, { protocol: "auto" });
  const triesAfter = (ms) =>
    wait(ms)
      .then(() => client.session(callEcho))
      .then(() => fetch.requests.filter(({ message }) => isModern(message)).length);
  assert.deepEqual([await triesAfter(0), await triesAfter(3_599_000), await triesAfter(2000)], [1, 1, 2]);
});

test("a fake clock may fire one call's deadline from inside another's fetch", async () => {
  mock.timers.enable({ apis: ["setTimeout"] });
  const fetch = (_, { body }) => {
    const message = JSON.parse(body);
    return message.params.name === "slow" ? never() : (mock.timers.tick(200), resultFor(message, {}));
  };
  try {
    await modernClient(fetch).session(async (mcp) => {
      const slow = assert.rejects(mcp.callTool({ name: "slow" }, { timeout: 100 }), { kind: "timeout" });
      await Promise.all([slow, callEcho(mcp)]);
    });
  } finally {
    mock.timers.reset();
  }
});
