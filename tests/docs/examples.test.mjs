// Runs every `js` block of the README and the docs: a Worker in workerd, and any other as a module in this process.

import assert from "node:assert/strict";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { formatWithOptions } from "node:util";
import { createClient } from "mayfly-mcp";
import { ROOT } from "../../scripts/setup/programs.mjs";
import { mapStore } from "../support/map-store.mjs";
import { startWorker } from "../support/workerd.mjs";
import { blocksOf, findBlocks } from "./blocks.mjs";
import { ENV, GLOBALS } from "./globals.mjs";
import { exampleNetwork } from "./network.mjs";

/** Defines the globals before a Worker's own code runs. */
const PRELUDE = `import { GLOBALS } from ${JSON.stringify(fileURLToPath(new URL("globals.mjs", import.meta.url)))};
Object.assign(globalThis, GLOBALS);`;

// Inside the package, so that its own name and its dependencies resolve.
await mkdir(join(ROOT, "target"), { recursive: true });
const directory = await mkdtemp(join(ROOT, "target", "docs-"));
const network = exampleNetwork();
globalThis.fetch = network.fetch;
for (const name of Object.keys(process.env)) if (/^(OPENAI|ANTHROPIC)_/.test(name)) delete process.env[name];
Object.assign(process.env, ENV, { OPENAI_API_KEY: "unused", ANTHROPIC_API_KEY: "unused" });
after(() => Promise.all([network.close(), rm(directory, { recursive: true })]));

let written = 0;
async function writeModule(code) {
  const file = join(directory, `${++written}.mjs`);
  await writeFile(file, code);
  return file;
}

async function runModule(code, context) {
  const printed = [];
  const print = (...values) => printed.push(formatWithOptions({ breakLength: Infinity, compact: true }, ...values));
  for (const method of ["log", "info", "warn", "error"]) context.mock.method(console, method, print);
  const pending = [];
  const client = createClient({ url: ENV.MCP_URL });
  const scope = {
    client,
    mcp: client.open(),
    env: { ...ENV, KV: mapStore() },
    ctx: { waitUntil: (work) => void pending.push(work) },
    request: new Request("https://app.example/"),
  };
  Object.assign(globalThis, GLOBALS, scope);
  try {
    await import(pathToFileURL(await writeModule(code)));
  } finally {
    await Promise.all([scope.mcp.close(), ...pending]);
  }
  return printed;
}

async function runWorker(code) {
  let succeeded = 0;
  async function outboundService(request) {
    const body = request.method === "POST" ? await request.text() : undefined;
    const headers = [...request.headers].filter(([name]) => !/^(host|content-length|transfer-encoding)$/.test(name));
    const response = await network.fetch(request.url, { method: request.method, headers, body });
    if (response.ok) succeeded++;
    return response;
  }
  const entry = await writeModule(PRELUDE + code);
  const worker = await startWorker({ entry, bindings: ENV, kvNamespaces: ["KV"], outboundService });
  try {
    const response = await fetch(worker.url);
    const body = await response.text();
    assert.ok(response.ok, `The Worker answered ${response.status}: ${body}`);
    assert.ok(succeeded > 0, "The Worker reached no server");
    return body.split("\n");
  } finally {
    await worker.close();
  }
}

async function run({ code, isWorker, expected }, context) {
  const printed = await (isWorker ? runWorker(code) : runModule(code, context));
  for (const line of expected)
    assert.ok(printed.includes(line), `Never printed: ${line}\nPrinted:\n${printed.join("\n")}`);
}

const blocks = findBlocks(ROOT);

test("Workers, modules and printed lines are all found", () => {
  assert.deepEqual(new Set(blocks.map(({ isWorker }) => isWorker)), new Set([true, false]));
  assert.ok(blocks.some(({ expected }) => expected.length > 0));
});

for (const block of blocks) test(`${block.file}:${block.line}`, { timeout: 60_000 }, (context) => run(block, context));

test("a wrong example fails", async (context) => {
  const failure = (code) => run(blocksOf(`\`\`\`js\n${code}\n\`\`\``)[0], context);
  await assert.rejects(failure("console.log(1); // => 2"), /Never printed: 2/);
  await assert.rejects(failure('await mcp.callTool({ name: "survey" }, { onprogress() {} });'), { kind: "usage" });
});
