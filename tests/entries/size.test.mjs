// Holds the minimal Worker to its size.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MAX_WORKER_BYTES, workerSize } from "../../bench/size.mjs";

test("the minimal Worker, as wrangler bundles it, is at most 64 KB gzipped", async (context) => {
  const { bytes, files } = await workerSize("mayfly");
  context.diagnostic(`${bytes} bytes in ${files.join(" and ")}`);
  assert.ok(
    files.some((name) => name.endsWith(".wasm")),
    "the wasm was not counted",
  );
  assert.ok(bytes <= MAX_WORKER_BYTES, `${bytes} bytes is over ${MAX_WORKER_BYTES}`);
});
