// Prints the peak memory that the client named by its argument needs for one large result, beyond the parsed value,
// as a multiple of the result's size. Run with --expose-gc.
//   live:     heap, buffers and wasm memory after a full collection, sampled while chunks arrive and around JSON.parse.
//   resident: the process's high-water mark, which also counts garbage that was not yet collected.

import { adding, check, repeatTo, SERVER_URL, smallCall } from "./fixtures.mjs";
import { memoryServer, sseReply } from "./server.mjs";

const [client, measure] = process.argv.slice(2);
const CHUNKS = 750;
const CHUNKS_BETWEEN_SAMPLES = 50;
const text = repeatTo(16_000);
const chunk = JSON.stringify(text).slice(1, -1);
const size = CHUNKS * chunk.length;

function live() {
  // The second collection waits for the buffers that the first one freed.
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

let peak = 0;
const sample = () => measure === "live" && (peak = Math.max(peak, live()));

/** Made as they are read, so that the server holds nothing. */
function* chunks() {
  const encoder = new TextEncoder();
  yield encoder.encode('{"resultType":"complete","content":[{"type":"text","text":"');
  for (let sent = 1; sent <= CHUNKS; sent++) {
    yield encoder.encode(chunk);
    if (sent % CHUNKS_BETWEEN_SAMPLES === 0) sample();
  }
  yield encoder.encode('"}]}');
}

const { parse } = JSON;
JSON.parse = (json, reviver) => {
  const value = parse(json, reviver);
  if (json.length >= size) sample();
  // Reading `json` again keeps it alive through the sample, as it was at the end of the parse.
  return json.length >= 0 && value;
};

const add = adding()["tools/call"];
const fetch = memoryServer({
  "tools/call": (call) => (call.params.name === "add" ? add(call) : sseReply(call.id, chunks())),
});
const { create } = await import(`./clients/${client}.mjs`);
await create({ url: SERVER_URL, fetch }).session(async (mcp) => {
  await smallCall(mcp);
  const before = { live: live(), resident: process.memoryUsage.rss() };
  const { content } = await mcp.call({ name: "read", arguments: {} });
  sample();
  const highest = measure === "live" ? peak : process.resourceUsage().maxRSS * 1024;
  // The parsed value is ASCII, at a byte a character.
  const parsedBytes = content[0].text.length;
  check(parsedBytes, CHUNKS * text.length);
  console.log((highest - before[measure] - parsedBytes) / size);
});
