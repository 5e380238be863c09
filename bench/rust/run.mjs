// Times the Rust API beside the JS API, in Node, against a server in memory. It needs dist/, and cargo on PATH.

import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { pathToFileURL } from "node:url";
import { createClient } from "mayfly-mcp";
import { buildWasm } from "../../tests/rust/cargo.mjs";
import {
  adding,
  check,
  listing,
  progressing,
  REGION,
  repeatTo,
  rowsOf,
  SERVER_URL,
  streaming,
  textResult,
  toolsOf,
} from "../fixtures.mjs";
import { medians, warmSampler } from "../measure.mjs";
import { jsonReply, memoryServer, resultJson } from "../server.mjs";

const ROUNDS = 7;

const numberFrom = async (call) => Number((await call).content[0].text);

const add = (mcp) => numberFrom(mcp.callTool({ name: "add", arguments: { a: 2, b: 3 } }));

const listOf = (count, how, { extraProperties, ...paging } = {}) => ({
  title: `list ${count} tools${how}`,
  inRust: "tools",
  expected: count,
  methods: listing(toolsOf(count, extraProperties), paging),
  inJs: async (mcp) => (await mcp.listTools()).tools.length,
});

const textOf = (title, text, chunkBytes) => ({
  title,
  inRust: "read",
  expected: Buffer.byteLength(text),
  methods: streaming(textResult(text), chunkBytes),
  inJs: async (mcp) => Buffer.byteLength((await mcp.callTool({ name: "read" })).content[0].text),
});

/** `inRust`, or else the key, is a method of `Workloads` in src/lib.rs. `sessions` are run in a row for each timing. */
const WORKLOADS = {
  small: (scale) => ({
    title: `${scale} x a session with one small call`,
    sessions: scale,
    expected: 5,
    methods: adding(),
    inJs: add,
  }),

  concurrent: (scale) => ({
    title: `${100 * scale} concurrent calls`,
    argument: 100 * scale,
    expected: 500 * scale,
    methods: adding(),
    inJs: async (mcp) =>
      (
        await Promise.all(
          Array(100 * scale)
            .fill(mcp)
            .map(add),
        )
      ).reduce((a, b) => a + b),
  }),

  tools: (scale) => listOf(500 * scale, ""),
  pages: (scale) => listOf(500 * scale, ", 100 to a page", { pageSize: 100 }),
  mirrors: (scale) => listOf(500 * scale, " with `x-mcp-header`", { extraProperties: REGION }),
  cached: (scale) => listOf(200 * scale, " from the cache", { ttlMs: 3_600_000 }),
  chunks: (scale) => textOf(`${20 * scale} KB in 16-byte chunks`, repeatTo(20_000 * scale), 16),
  nonAscii: (scale) => textOf(`${200_000 * scale} non-ASCII characters`, "蜉蝣Подёнка ".repeat(20_000 * scale)),

  progress: (scale) => ({
    title: `${2000 * scale} progress events`,
    expected: 2000 * scale,
    methods: progressing(2000 * scale),
    async inJs(mcp) {
      let events = 0;
      await mcp.callTool({ name: "work" }, { onProgress: () => void events++ });
      return events;
    },
  }),

  rows(scale) {
    const result = resultJson({ content: [], structuredContent: { rows: rowsOf(20_000 * scale) } });
    return {
      title: `${20_000 * scale} rows, typed in Rust`,
      expected: 20_000 * scale,
      methods: { "tools/call": ({ id }) => jsonReply(id, result) },
      inJs: async (mcp) => (await mcp.callTool({ name: "query" })).structuredContent.rows.length,
    };
  },

  upload(scale) {
    const text = repeatTo(1_000_000 * scale);
    const store = ({ id, params }) => jsonReply(id, resultJson(textResult(`${params.arguments.text.length}`)));
    return {
      title: `a ${scale} MB argument`,
      text,
      expected: text.length,
      methods: { "tools/call": store },
      inJs: (mcp) => numberFrom(mcp.callTool({ name: "store", arguments: { text } })),
    };
  },
};

function samplerOf(session, { sessions = 1, expected }) {
  async function time({ count }) {
    const start = performance.now();
    for (let done = 0; done < count * sessions; done++) check(await session(), expected);
    return performance.now() - start;
  }
  return warmSampler({ time });
}

const { wasm, glue } = await buildWasm("bench/rust", "mayfly_bench", "release");
const { initSync, Workloads } = await import(pathToFileURL(glue));
initSync({ module: readFileSync(wasm) });

console.log(`Node ${process.versions.node} on ${cpus()[0].model}. Medians of ${ROUNDS} rounds, in milliseconds.\n`);
console.log("| Workload | Rust API | JS API |\n| --- | --: | --: |");
for (const [name, describe] of Object.entries(WORKLOADS)) {
  for (const workload of [1, 10].map(describe)) {
    const fetch = memoryServer(workload.methods);
    // 200,000 rows are more than the default allows in one message.
    const messageBytes = 64 * 1024 * 1024;
    const inRust = new Workloads(SERVER_URL, fetch, messageBytes, workload.text ?? "");
    const client = createClient({ url: SERVER_URL, fetch, limits: { messageBytes } });
    const samplers = {
      rust: await samplerOf(() => inRust[workload.inRust ?? name](workload.argument), workload),
      js: await samplerOf(() => client.session(workload.inJs), workload),
    };
    const { rust, js } = await medians(samplers, ROUNDS);
    console.log(`| ${workload.title} | ${rust.toFixed(2)} | ${js.toFixed(2)} |`);
    inRust.free();
  }
}
