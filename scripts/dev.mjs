// `npm run dev [url]`: leaves the example Worker running, in front of that MCP server or else the demo one.

import { startDemoServer } from "../examples/demo-server/server.mjs";
import { startExampleWorker } from "./example-worker.mjs";

const [given] = process.argv.slice(2);
if (given !== undefined && !(/^https?:\/\//.test(given) && URL.canParse(given))) {
  console.error(`"${given}" is not an http or https URL. Try: npm run dev https://example.com/mcp`);
  process.exit(1);
}

const mcpUrl = given ?? (await startDemoServer()).url;
const worker = await startExampleWorker(mcpUrl, Number(process.env.PORT ?? 8787));
const call = given ? { name: "TOOL", arguments: {} } : { name: "brew", arguments: { tea: "sencha" } };
console.log(`The Worker at ${worker.url} calls ${mcpUrl}

  List the tools:  curl ${worker.url}
  Call one:        curl -N ${worker.url} -d '${JSON.stringify(call)}'

A bearer token goes in .dev.vars, as MCP_TOKEN=... Press Ctrl+C to stop.`);

for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => worker.close().finally(() => process.exit()));
