// The entry of every npm script: it sets up what a command needs, then runs it. It works on Node 20 with no packages.

import { OFFLINE_ENV } from "./setup/offline.mjs";
import { ensurePackages } from "./setup/packages.mjs";
import { run, SetupError, TO_STDERR } from "./setup/programs.mjs";
import { ensureTools, ensureWasmBindgen, ensureWasmPack } from "./setup/toolchain.mjs";

function setUp(...tools) {
  ensureTools(["rust", ...tools]);
  ensurePackages();
  ensureWasmBindgen();
}

// By name, so that it is the Node that set-up put on PATH.
const node = (args, options) => run("node", args, options);
const build = (args = []) => node(["scripts/build.mjs", ...args], TO_STDERR);

const afterBuild =
  (...script) =>
  (args) => {
    setUp("node");
    build();
    node([...script, ...args]);
  };

const COMMANDS = {
  build(args) {
    setUp();
    build(args);
  },
  prepare() {
    if (!process.env.MAYFLY_SKIP_PREPARE) COMMANDS.build();
  },
  start: afterBuild("scripts/demo.mjs"),
  dev: afterBuild("scripts/dev.mjs"),
  bench: afterBuild("bench/run.mjs"),
  soak: afterBuild("tests/guarantee/soak.mjs"),
  bundlers: afterBuild("tests/packaging/bundlers.mjs"),
  test(args) {
    setUp("node", "linters");
    ensureWasmPack();
    node(["scripts/test.mjs", ...args]);
  },
};

Object.assign(process.env, OFFLINE_ENV);

const [command, ...args] = process.argv.slice(2);
try {
  if (!Object.hasOwn(COMMANDS, command)) throw new SetupError(`Give one of: ${Object.keys(COMMANDS).join(", ")}`);
  COMMANDS[command](args);
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
