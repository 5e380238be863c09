// Makes COUNT calls to URL at once, and prints the most live memory that they added: JS heap, buffers and wasm.

import { wasmBytes } from "./wasm-memory.mjs";
import { createClient } from "mayfly-mcp";
import { meteredFetch } from "../support/metered-fetch.mjs";
import { liveBytes } from "./live-bytes.mjs";

const LARGE = 1_000_000;
const [url, count] = process.argv.slice(2);
/** A sample costs two collections, so many calls are sampled less often. */
const SAMPLE_EVERY_BYTES = Math.min(count, 13) * LARGE;

let [baseline, peak, unsampled] = [0, 0, 0];
const sample = () => (peak = Math.max(peak, liveBytes() - baseline));

/** Memory peaks where one form of a message is made from another, so both are counted there. */
function sampleAfter(owner, name) {
  const convert = owner[name];
  owner[name] = function (...input) {
    const output = convert.apply(this, input);
    if (input[0]?.length > LARGE) sample();
    // Using the input again keeps it alive through the sample.
    input.length = 0;
    return output;
  };
}
sampleAfter(TextDecoder.prototype, "decode");
sampleAfter(JSON, "parse");

const fetch = meteredFetch((bytes) => {
  unsampled += bytes;
  if (unsampled < SAMPLE_EVERY_BYTES) return;
  unsampled = 0;
  sample();
});
const client = createClient({ url, fetch });
const call = (name) =>
  client
    .session((mcp) => mcp.callTool({ name }))
    .then(
      () => "result",
      (error) => error.reason,
    );

await call("small");
baseline = liveBytes();
const outcomes = await Promise.all(Array.from({ length: Number(count) }, () => call("large")));
console.log(JSON.stringify({ outcomes: [...new Set(outcomes)], wasm: wasmBytes(), peak }));
