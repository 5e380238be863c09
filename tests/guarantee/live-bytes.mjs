// Measures what Node's JS heap really holds.

import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc");

/** Heap and off-heap bytes that survive a full collection. Node counts wasm memory among the latter. */
export function liveBytes() {
  // Buffers that one collection finds dead are only counted as freed after the next.
  collect();
  collect();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}
