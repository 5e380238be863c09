// The long forms of the guarantee's tests: `npm run soak`.

import assert from "node:assert/strict";
import { runCrowd } from "./crowd.mjs";
import { measureRounds } from "./levelling.mjs";
import { MIB } from "./peak.mjs";
import { simulate } from "./simulation.mjs";

async function step(title, work) {
  console.log(`${title}...`);
  const started = performance.now();
  await work();
  console.log(`  passed in ${Math.round((performance.now() - started) / 1000)} s`);
}

await step("10,000 Worker requests, 100 at a time, through three clients", () => runCrowd(10_000));

await step("100,000 sessions in workerd, a tenth of them dropped", async () => {
  const figures = await measureRounds({ rounds: 4, sessionsPerRound: 25_000, ballastBytes: 2000, leased: true });
  const inMib = (bytes) => `${(bytes / MIB).toFixed(2)} MiB`;
  for (const [round, { wasm, heap }] of figures.entries())
    console.log(`  after ${25 * (round + 1)},000: wasm ${inMib(wasm)}, JS heap ${inMib(heap)}`);
  // One MiB over the second half is 21 bytes a session.
  for (const memory of ["wasm", "heap"]) assert.ok(figures[3][memory] - figures[1][memory] < MIB, `${memory} grew`);
});

await step("50,000 simulated schedules of faults", async () => console.log(" ", await simulate(0, 50_000)));
