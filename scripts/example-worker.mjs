// Runs the Worker of wrangler.toml in workerd, through wrangler.

import { join } from "node:path";
import { unstable_startWorker } from "wrangler";
import { ROOT } from "./setup/programs.mjs";

/** Port 0 is any free one, for a single run. On a port of its own, the Worker reloads when its source changes. */
export async function startExampleWorker(mcpUrl, port = 0) {
  const worker = await unstable_startWorker({
    config: join(ROOT, "wrangler.toml"),
    bindings: { MCP_URL: { type: "plain_text", value: mcpUrl } },
    dev: { server: { hostname: "127.0.0.1", port }, inspector: false, logLevel: "warn", watch: port !== 0 },
  });
  await worker.ready;
  return { url: (await worker.url).origin, close: () => worker.dispose() };
}
