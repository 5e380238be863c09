// In any schedule of faults: calls settle, no tool runs twice, `mayHaveRun` never lies, nothing outlives its scope.

import assert from "node:assert/strict";
import { test } from "node:test";
import { simulate } from "./simulation.mjs";

test("2,000 seeded schedules of delays, cuts, aborts, expiry and scope ends", async () => {
  const outcomes = await simulate(0, 2000);
  for (const outcome of ["resolved", "network", "timeout", "aborted", "closed", "http", "auth", "rpc"])
    assert.ok(outcomes[outcome] > 0, `no call ended as ${outcome}: ${JSON.stringify(outcomes)}`);
});
