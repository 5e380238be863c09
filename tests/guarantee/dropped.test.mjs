// Requests that the runtime drops mid-call spoil nothing, and their memory is reclaimed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { stallingServer } from "../servers/fault-script.mjs";
import { MODERN, OLDER } from "../support/protocol.mjs";
import { SHORT_MS } from "../support/wait.mjs";
import { measureRounds } from "./levelling.mjs";
import { assertAborted, withServers, withWorker } from "./rig.mjs";

const LARGE_BYTES = 3_000_000;
const large = [
  'data: {"jsonrpc":"2.0","id":$ID,"result":{"content":[{"type":"text","text":"',
  { repeat: "x", times: LARGE_BYTES },
];

function script(revision) {
  const { rules } = stallingServer(revision);
  rules.push({ has: '"unfinished"', sse: large, end: "hang" }, { has: '"large"', sse: [...large, '"}]}}\n\n'] });
  return { revision, rules: rules.map((rule) => ({ ...rule, modern: revision === MODERN })) };
}

test("a dropped request spoils nothing for the next", (t) =>
  withServers({ modern: script(MODERN), older: script(OLDER) }, (servers) =>
    withWorker("dropped.worker.mjs", { handleStructuredLogs() {} }, async ({ ask, request }) => {
      const dropCall = (query) =>
        query.how === "abort" ? assertAborted(request("dropCall", query)) : ask("dropCall", query);
      const assertWorks = async (url) => assert.equal(await ask("call", { url, name: "echo" }), "ran".length);

      for (const [era, { url }] of Object.entries(servers)) {
        for (const how of ["return", "abort"])
          await t.test(`${era}: by ${how}, at any moment`, async () => {
            for (const afterMs of ["", 0, 1, 2, 5, 30]) {
              await dropCall({ url, name: "slow", afterMs, how });
              await assertWorks(url);
            }
          });
        await t.test(`${era}: by abort, inside a callback`, async () => {
          for (let times = 0; times < 3; times++) await assertAborted(request("abortInCallback", { url }));
          await assertWorks(url);
        });
      }
      await t.test("while it held the whole buffer budget", async () => {
        const { url } = servers.modern;
        await dropCall({ url, name: "unfinished", afterMs: SHORT_MS, how: "return" });
        assert.equal(await ask("call", { url, name: "large" }), LARGE_BYTES);
      });
    }),
  ));

test("wasm memory and the JS heap level off, with a tenth of the sessions dropped", async () => {
  const [sessionsPerRound, ballastBytes] = [500, 100_000];
  const figures = await measureRounds({ rounds: 3, sessionsPerRound, ballastBytes });
  // Keeping just one of the five ways to be dropped would add two fifths of a round's ballast.
  const allowance = (sessionsPerRound / 10) * ballastBytes * 0.2;
  for (const memory of ["wasm", "heap"])
    assert.ok(figures.at(-1)[memory] - figures[0][memory] < allowance, `${memory} grew: ${JSON.stringify(figures)}`);
});
