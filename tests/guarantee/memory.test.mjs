// The default limits are safe in a 128 MB isolate. memory.mjs prints the figures for more cases.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createClient } from "mayfly-mcp";
import { meteredFetch } from "../support/metered-fetch.mjs";
import { eventually } from "../support/wait.mjs";
import { CASES, measurePeak, MIB, NEARLY_CAP } from "./peak.mjs";
import { withServers, withWorker } from "./rig.mjs";

/** Leaves the rest of the isolate to the Worker's own code. */
const SAFE_BYTES = 112 * MIB;

for (const [label, outcome] of [
  ["an event at the cap, not Latin-1", /^result$/],
  ["twenty endless events", /messageBytes/],
])
  test(`in Node, ${label} fits`, async () => {
    const { outcomes, peak } = await measurePeak(label);
    for (const each of outcomes) assert.match(each, outcome);
    assert.ok(peak > 16 * MIB && peak < SAFE_BYTES, `${peak / MIB} MiB`);
  });

test("a large message is not taken to have stalled when it was the isolate that stood still", () => {
  const [{ sse }] = CASES["an event at the cap"];
  return withServers({ server: { rules: [{ sse }] } }, async ({ server }) => {
    let read = 0;
    const standStill = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1200);
    const fetch = meteredFetch((bytes) => {
      if (read < 8 * MIB && (read += bytes) >= 8 * MIB) setImmediate(standStill);
    });
    const client = createClient({ url: server.url, fetch, limits: { bufferedBytes: MIB } });
    const call = () => client.session((mcp) => mcp.callTool({ name: "large" }));
    for (const { content } of await Promise.all([call(), call(), call()]))
      assert.equal(content[0].text.length, NEARLY_CAP);
  });
});

test("in workerd, requests share one budget", (t) => {
  const [atCap] = CASES["an event at the cap"];
  const rules = [
    { has: '"large"', ...atCap },
    { has: '"stalling"', sse: atCap.sse.slice(0, -2), end: "hang" },
  ];
  return withServers({ server: { rules } }, ({ server }) =>
    withWorker("memory.worker.mjs", {}, async ({ ask }) => {
      const call = (name) => ask("call", { url: server.url, name });

      await t.test(
        "twenty messages at the cap all arrive, with little more than the budget and one message held",
        async () => {
          assert.deepEqual(
            await Promise.all(Array.from({ length: 20 }, () => call("large"))),
            Array(20).fill(NEARLY_CAP),
          );
          const mostHeld = await ask("mostHeld");
          assert.ok(mostHeld < 40 * MIB, `${mostHeld / MIB} MiB`);
        },
      );

      await t.test("messages that stall hold up no small one, and the one past the budget gives way", async () => {
        const stalling = [call("stalling"), call("stalling")];
        await eventually(async () => (await ask("held")) > 17 * MIB);
        assert.equal(await call("small"), "ran".length);
        assert.equal(await call("large"), NEARLY_CAP);
        await server.change({ to: "tools/call", end: "cut" });
        const errors = await Promise.all(stalling);
        assert.ok(
          errors.some(({ kind, message }) => kind === "limit" && /bufferedBytes/.test(message)),
          JSON.stringify(errors),
        );
      });
    }),
  );
});
