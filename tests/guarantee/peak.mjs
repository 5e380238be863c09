// Peak memory under the default limits, for replies at and past the message cap.

import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { withServers } from "./rig.mjs";

export const MIB = 1024 * 1024;
export const NEARLY_CAP = 16 * MIB - 200;
const ROW = '{"id":1234567,"name":"A row of a table","price":12.5,"ok":true},';

const envelope = (open, parts, close) => [
  `{"jsonrpc":"2.0","id":$ID,"result":{"resultType":"complete",${open}`,
  ...parts,
  `${close}}}`,
];
const text = (times, first = "") =>
  envelope(`"content":[{"type":"text","text":"${first}`, [{ repeat: "x", times }], '"}]');
const rows = (row) =>
  envelope('"structuredContent":[', [{ repeat: row, times: Math.floor(NEARLY_CAP / row.length) }], "0]");
const inEvent = (parts) => ({ sse: ["data: ", ...parts, "\n\n"] });

/** By label: the reply, and how many calls get it at once. */
export const CASES = {
  "a body at the cap": [{ body: text(NEARLY_CAP) }, 1],
  "an event at the cap": [inEvent(text(NEARLY_CAP)), 1],
  // One character past Latin-1 makes V8 spend two bytes on each.
  "an event at the cap, not Latin-1": [inEvent(text(NEARLY_CAP, "€")), 1],
  "a body of rows at the cap": [{ body: rows(ROW) }, 1],
  // These parse to many times their size.
  "a body of small objects at the cap": [{ body: rows('{"a":0.5,"b":0.5},') }, 1],
  "a body of short values at the cap": [{ body: rows('0.5,"",') }, 1],
  "a body of zeros at the cap": [{ body: rows("0,") }, 1],
  "a body of empty objects at the cap": [{ body: rows("{},") }, 1],
  "an endless body": [{ body: text() }, 1],
  "an endless event": [inEvent(text()), 1],
  "twenty bodies at the cap": [{ body: text(NEARLY_CAP) }, 20],
  "twenty events at the cap": [inEvent(text(NEARLY_CAP)), 20],
  "twenty endless events": [inEvent(text()), 20],
};

/** Gives `{ outcomes, wasm, peak }` from a process of its own, because wasm memory never shrinks. */
export function measurePeak(label) {
  const [reply, calls] = CASES[label];
  return withServers({ server: { rules: [{ has: '"large"', ...reply }] } }, async ({ server }) => {
    const probe = fileURLToPath(new URL("peak.probe.mjs", import.meta.url));
    return JSON.parse((await promisify(execFile)(process.execPath, [probe, server.url, calls])).stdout);
  });
}
