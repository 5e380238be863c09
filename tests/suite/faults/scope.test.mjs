// The end of a scope, and the caller's signal: what settles, with what, and that nothing is left behind.

import { progress } from "../../servers/fault-script.mjs";
import { assertRan, callEcho, ECHO } from "../../support/calls.mjs";
import { assert } from "../../support/portable.mjs";
import { MODERN, OLDER } from "../../support/protocol.mjs";
import { inBothEras, table, WAITS } from "../../support/table.mjs";
import { never, sleep } from "../../support/wait.mjs";
import { scenario, withServer } from "./scenario.mjs";

const SLOW = { name: "slow" };
const STALLS = { "before headers": { end: "hang" }, "in a stream": { sse: progress(1), end: "hang" } };
const stalling = (revision, stall = STALLS["in a stream"]) => ({
  revision,
  rules: [{ on: "tools/call", has: "slow", modern: revision === MODERN, ...stall }],
});
const untilStalled = (server) => server.until(({ open }) => open.includes("tools/call"));

table("a call's own signal aborts it alone, with the very reason", inBothEras(STALLS), ([revision, stall]) =>
  withServer(stalling(revision, stall), async (server) => {
    await server.session(async (mcp) => {
      await callEcho(mcp);
      const controller = new AbortController();
      const reason = new Error("user left");
      const call = mcp.callTool(SLOW, { signal: controller.signal });
      await untilStalled(server);
      controller.abort(reason);
      assert.equal((await assert.rejects(call, { kind: "aborted", mayHaveRun: true })).cause, reason);
      assertRan(await callEcho(mcp));
    });
    await server.untilIdle();
  }),
);

table("a scope's signal aborts its calls, and the session is still ended", inBothEras(), ([revision]) =>
  withServer(stalling(revision), async (server) => {
    const controller = new AbortController();
    const body = async (mcp) => {
      await callEcho(mcp);
      const call = mcp.callTool(SLOW);
      await untilStalled(server);
      controller.abort("bye");
      await assert.rejects(call, { kind: "aborted", cause: "bye" });
      await assert.rejects(callEcho(mcp), { kind: "aborted", cause: "bye", mayHaveRun: false });
      return "finished";
    };
    assert.equal(await server.client().session(body, { signal: controller.signal }), "finished");
    await server.untilIdle();
  }),
);

scenario("a signal that has already fired sends nothing", {}, async (server) => {
  const signal = AbortSignal.abort("early");
  const expected = { kind: "aborted", cause: "early", mayHaveRun: false };
  await assert.rejects(server.client().session(callEcho, { signal }), expected);
  await server.session((mcp) => assert.rejects(mcp.callTool(ECHO, { signal }), expected));
  assert.deepEqual((await server.record()).trail, []);
});

scenario("the caller's own timeout signal is `aborted`, not `timeout`", stalling(MODERN), (server) =>
  server.session((mcp) => assert.rejects(mcp.callTool(SLOW, { signal: AbortSignal.timeout(50) }), { kind: "aborted" })),
);

scenario("aborting the call that began the handshake leaves the others theirs", { revision: OLDER }, async (server) => {
  const controller = new AbortController();
  const abortingMidFlight = (url, init) => fetch(url, init).finally(() => controller.abort());
  const body = async (mcp) => {
    const [first, second] = [mcp.callTool(ECHO, { signal: controller.signal }), callEcho(mcp)];
    await assert.rejects(first, { kind: "aborted", mayHaveRun: false });
    assertRan(await second);
  };
  await server.session(body, { protocol: OLDER, fetch: abortingMidFlight });
  assert.deepEqual((await server.untilIdle()).trail, [
    "initialize",
    "notifications/initialized",
    "tools/call",
    "DELETE",
  ]);
});

table("a scope's end rejects its calls as `closed`, and releases them", inBothEras(STALLS), ([revision, stall]) =>
  withServer(stalling(revision, stall), async (server) => {
    const { call, mcp } = await server.session(async (mcp) => {
      await callEcho(mcp);
      const call = mcp.callTool(SLOW);
      await untilStalled(server);
      return { call, mcp };
    });
    await assert.rejects(call, { kind: "closed", mayHaveRun: true });
    await assert.rejects(callEcho(mcp), { kind: "closed", mayHaveRun: false });
    await Promise.all([mcp.close(), mcp.close()]);
    assert.equal((await server.untilIdle()).sent("DELETE").length, revision === OLDER ? 1 : 0);
  }),
);

// The runner fails the suite on any unhandled rejection.
scenario("a scope's end leaves no unhandled rejection for what nobody awaited", stalling(MODERN), async (server) => {
  const startAndForget = (mcp) => void [mcp.callTool(SLOW), mcp.listTools(), mcp.listen({ toolsListChanged: true })];
  await server.session(async (mcp) => {
    startAndForget(mcp);
    await untilStalled(server);
  });
  await server.session(startAndForget);
  await server.untilIdle();
});

const BAD_DELETES = { 500: { status: 500 }, 405: { status: 405 }, 401: { status: 401 }, reset: { end: "reset" } };
table("a failing clean-up hides neither the value nor the first error", BAD_DELETES, (fault) =>
  withServer({ revision: OLDER, rules: [{ on: "DELETE", ...fault }] }, async (server) => {
    assertRan(await server.session(callEcho));
    const thrown = { mine: true };
    const caught = await server.session((mcp) => callEcho(mcp).then(() => Promise.reject(thrown))).catch((e) => e);
    assert.equal(caught, thrown);
  }),
);

scenario(
  "a waitUntil that throws hides nothing, and the session is still ended",
  { revision: OLDER },
  async (server) => {
    const ctx = { waitUntil: () => assert.ok(false, "the request is over") };
    assertRan(await server.client().session(callEcho, { ctx }));
    await server.untilIdle();
  },
);

const DEAF = { revision: OLDER, rules: [{ on: "DELETE", end: "hang" }] };
scenario(
  "an unanswered DELETE is given up",
  DEAF,
  async (server) => {
    assertRan(await server.session(callEcho));
    await server.until(({ open, trail }) => trail.includes("DELETE") && open.length === 0);
  },
  WAITS,
);

scenario("under ctx the result does not wait for the DELETE", DEAF, async (server) => {
  const ctx = {
    work: [],
    waitUntil(promise) {
      this.work.push(promise);
    },
  };
  assertRan(await server.client().session(callEcho, { ctx }));
  const cleanUp = Promise.all(ctx.work).then(() => "done");
  assert.equal(await Promise.race([cleanUp, sleep(0).then(() => "pending")]), "pending");
  await server.until(({ trail }) => trail.includes("DELETE"));
  await server.change({ to: "DELETE", end: "end" });
  await cleanUp;
});

const streamed = (pull) => (mcp) => new Response(new ReadableStream({ pull: (stream) => pull(mcp, stream) }));
const toolOutput = async (mcp, stream) =>
  stream.enqueue(new TextEncoder().encode((await callEcho(mcp)).content[0].text));
table(
  "respond ends the session however the body ends",
  {
    "read to its end": async (client) => {
      const response = await client.respond(
        streamed((mcp, stream) => toolOutput(mcp, stream).then(() => stream.close())),
      );
      assert.equal(await response.text(), "ran");
    },
    cancelled: async (client) => {
      let pulls = 0;
      const response = await client.respond(streamed((mcp, stream) => (pulls++ ? never() : toolOutput(mcp, stream))));
      const reader = response.body.getReader();
      await reader.read();
      await reader.cancel();
    },
    failed: async (client) => {
      const fail = (mcp, stream) => callEcho(mcp).then(() => stream.error(new Error("broken body")));
      const reader = (await client.respond(streamed(fail))).body.getReader();
      await assert.rejects(reader.read(), { message: /broken body/ });
    },
    absent: (client) => client.respond((mcp) => callEcho(mcp).then(() => new Response(null, { status: 204 }))),
    "never made": (client) =>
      assert.rejects(
        client.respond((mcp) => callEcho(mcp).then(() => Promise.reject(new Error("mine")))),
        { message: "mine" },
      ),
  },
  (use) =>
    withServer({ revision: OLDER }, async (server) => {
      await use(server.client());
      assert.equal((await server.untilIdle()).sent("DELETE").length, 1);
    }),
);
