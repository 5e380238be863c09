// Prints peak memory under the default limits: `node tests/guarantee/memory.mjs`.

import { CASES, measurePeak, MIB } from "./peak.mjs";

const table = {};
for (const label of Object.keys(CASES)) {
  const { outcomes, wasm, peak } = await measurePeak(label);
  table[label] = {
    "peak MiB": Math.ceil(peak / MIB),
    "wasm MiB": Math.ceil(wasm / MIB),
    outcome: outcomes.join("; "),
  };
}
console.table(table);
