// Provides the official Python SDK, whose server the tests call.

import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CACHE, findAll, isAtLeast, run, SetupError, versionOf } from "./programs.mjs";

const MCP_VERSION = "2.4.1";
const OLDEST_PYTHON = "3.11";

/** Returns the path of a Python that has the SDK. */
export function ensurePythonMcp() {
  const venv = join(CACHE, `python-mcp-${MCP_VERSION}`);
  const python = join(venv, "bin", "python");
  const finished = join(venv, "installed");
  if (existsSync(finished) && existsSync(python)) return python;

  const base = findAll("python3").find((path) => isAtLeast(versionOf(path), OLDEST_PYTHON));
  if (!base) throw new SetupError(`The tests need Python ${OLDEST_PYTHON} or later, with venv, as python3 on PATH.`);
  console.error(`Installing Python's mcp ${MCP_VERSION} into ${venv}`);
  run(base, ["-m", "venv", "--clear", venv]);
  run(python, ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", `mcp==${MCP_VERSION}`]);
  writeFileSync(finished, "");
  return python;
}
