// How each runtime with a command line runs a script, with no leave to reach past loopback where it has such a switch.

import { join } from "node:path";
import { OFFLINE_ENV } from "../../scripts/setup/offline.mjs";
import { ROOT } from "../../scripts/setup/programs.mjs";

export const ENV = { ...process.env, ...OFFLINE_ENV };
export const LOOPBACK_PRELOAD = `--import=${new URL("loopback.mjs", import.meta.url)}`;

/** The path of a program from the checkout's npm packages. */
export const installed = (name) => join(ROOT, "node_modules", ".bin", name);

/** The program, and the arguments that go before the script. */
export const COMMANDS = {
  node: [process.execPath, LOOPBACK_PRELOAD],
  deno: [installed("deno"), "run", "--no-prompt", "--no-lock", "--allow-net=127.0.0.1,localhost"],
  bun: [installed("bun"), "run", "--no-install"],
};
