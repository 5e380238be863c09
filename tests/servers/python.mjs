// The official Python SDK's server, which speaks both eras.

import { fileURLToPath } from "node:url";
import { ensurePythonMcp } from "../../scripts/setup/python.mjs";
import { startChild } from "./child.mjs";

export function start() {
  return startChild(ensurePythonMcp(), [fileURLToPath(new URL("python_server.py", import.meta.url))], "/mcp");
}
