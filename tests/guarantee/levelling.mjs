// Runs sessions in a Worker, a tenth of them dropped by the runtime, and measures memory after each round.

import { stallingServer } from "../servers/fault-script.mjs";
import { MODERN } from "../support/protocol.mjs";
import { sleep } from "../support/wait.mjs";
import { inspect, INSPECTED } from "./inspector.mjs";
import { assertAborted, inParallel, withServers, withWorker } from "./rig.mjs";

const TIMEOUT_MS = 500;
/** A subscription with no deadline shows that it is alive this often. */
const LEASE_MS = 60_000;
/** An overdue call is reclaimed by the second of two later ones that are this far apart. */
const SWEEP_MS = 1100;

/**
 * Returns `{ wasm, heap }` for each round. Each dropped session holds `ballastBytes`, which makes a leak stand out.
 * With `leased`, subscriptions have no deadline, and each round waits for their lease.
 */
export function measureRounds({ rounds, sessionsPerRound, ballastBytes, leased }) {
  const script = { ...stallingServer(MODERN), quiet: true };
  script.rules[0].sse = [script.rules[0].sse, 'data: "', { repeat: "x", times: ballastBytes }];

  async function measure({ request, ask, miniflare }) {
    const inspector = await inspect(miniflare);
    const figures = [];
    for (let round = 0; round < rounds; round++) {
      await inParallel(sessionsPerRound / 10, 10, (index) =>
        index % 3 ? ask("tenSessions", { index }) : assertAborted(request("tenSessions", { index, how: "abort" })),
      );
      for (const ms of [leased ? LEASE_MS + SWEEP_MS : SWEEP_MS, SWEEP_MS])
        await sleep(ms).then(() => ask("oneSession"));
      figures.push({ heap: await inspector.liveHeapBytes(), wasm: await ask("wasmBytes") });
    }
    inspector.close();
    return figures;
  }

  return withServers({ server: script }, ({ server }) => {
    const SETTINGS = {
      URL: server.url,
      BALLAST_BYTES: ballastBytes,
      TIMEOUT_MS,
      ...(!leased && { SUBSCRIPTION_MS: TIMEOUT_MS }),
    };
    return withWorker(
      "levelling.worker.mjs",
      { ...INSPECTED, bindings: { SETTINGS }, handleStructuredLogs() {} },
      measure,
    );
  });
}
