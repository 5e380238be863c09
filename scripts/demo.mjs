// `npm start`: the example Worker, in workerd, lists and calls the tools of the demo server.

import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { startDemoServer } from "../examples/demo-server/server.mjs";
import { startExampleWorker } from "./example-worker.mjs";

/** When the Worker does not build, wrangler says why and then holds every request. */
const PATIENCE_MS = 30_000;

async function showTools(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!response.ok) throw new Error(`The Worker answered ${response.status}: ${await response.text()}`);
  console.log("\nThe server's tools:");
  for (const { name, description } of (await response.json()).tools) console.log(`  ${name}: ${description}`);
}

async function showCall(url, title, params) {
  console.log(`\n${title}: ${params.name}(${JSON.stringify(params.arguments)})`);
  const response = await fetch(url, { method: "POST", body: JSON.stringify(params) });
  for await (const line of createInterface({ input: Readable.fromWeb(response.body) })) {
    const { progress, result, error } = JSON.parse(line);
    if (progress) console.log(`  progress ${progress.progress}/${progress.total}: ${progress.message}`);
    if (result) console.log(`  result: ${result.content[0].text}`);
    if (error) console.log(`  caught McpError: kind ${error.kind}, code ${error.code}\n  ${error.message}`);
  }
}

const server = await startDemoServer();
let worker;
try {
  worker = await startExampleWorker(server.url);
  console.log(`Demo MCP server:   ${server.url}\nWorker in workerd: ${worker.url}`);
  await showTools(worker.url);
  await showCall(worker.url, "A call with streamed progress", { name: "brew", arguments: { tea: "sencha" } });
  await showCall(worker.url, "A call that fails", { name: "make_coffee", arguments: {} });
  console.log("\nThe Worker is examples/worker/index.js. To leave it running: npm run dev [your server's URL]");
} finally {
  await worker?.close();
  await server.close();
}
