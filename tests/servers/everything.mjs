// The reference server, @modelcontextprotocol/server-everything, over "streamableHttp" or "sse".

import { fileURLToPath } from "node:url";
import { startChild } from "./child.mjs";

export function start({ transport = "streamableHttp" } = {}) {
  const launcher = fileURLToPath(new URL("everything-launcher.mjs", import.meta.url));
  return startChild(process.execPath, [launcher, transport], transport === "sse" ? "/sse" : "/mcp");
}
