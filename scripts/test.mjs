// The steps of `npm test`. Arguments choose among them: `npm test -- build suite`.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { globSync } from "node:fs";
import { findChromium, ROOT } from "./setup/programs.mjs";
import { ensurePythonMcp } from "./setup/python.mjs";

/** Does not block, as this process may be serving the command. */
async function exec(command, env) {
  console.log(`$ ${command}`);
  const [program, ...args] = command.split(" ");
  const child = spawn(program, args, { cwd: ROOT, stdio: "inherit", env: { ...process.env, ...env } });
  const [status, signal] = await once(child, "close");
  if (status !== 0) throw new Error(`${program} ended with ${signal ?? `status ${status}`}`);
}

const CLIPPY_WASM = "cargo clippy --target wasm32-unknown-unknown";

const STEPS = {
  fmt: () => exec("cargo fmt --check"),

  async clippy() {
    await exec("cargo clippy --all-targets -- -D warnings");
    await exec(`${CLIPPY_WASM} --all-targets -- -D warnings`);
    await exec(`${CLIPPY_WASM} --no-default-features --features bindings,test-trap -- -D warnings`);
  },

  rust: () => exec("cargo test"),

  async wasm() {
    const { startServers } = await import("../tests/servers/all.mjs");
    const { urls, close } = await startServers(["modern", "stateful"]);
    const env = { MAYFLY_MODERN_URL: urls.modern, MAYFLY_STATEFUL_URL: urls.stateful };
    await exec("wasm-pack test --node --mode no-install", env).finally(close);
  },

  // Before the JS linters, as the facade imports what wasm-bindgen writes.
  async build() {
    await exec("node scripts/build.mjs");
    await exec("node scripts/build.mjs --trap");
  },

  prettier: () => exec("prettier --check ."),
  eslint: () => exec("eslint --max-warnings 0 ."),
  tsc: () => exec("tsc --noEmit"),
  suite: () => exec("node tests/support/run-suite.mjs"),

  node() {
    const files = globSync("tests/*/*.test.mjs", { cwd: ROOT }).filter((file) => !file.startsWith("tests/suite/"));
    return exec(
      `node --test --test-concurrency=2 --test-timeout=120000 --test-reporter=spec ${files.sort().join(" ")}`,
    );
  },

  conformance: () => exec("node tests/conformance/run.mjs"),
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(STEPS);
const unknown = chosen.find((name) => !Object.hasOwn(STEPS, name));
try {
  if (unknown) throw new Error(`There is no step "${unknown}". The steps are: ${Object.keys(STEPS).join(", ")}`);
  // Now, and not after minutes of other steps.
  if (chosen.includes("suite") || chosen.includes("node")) {
    findChromium();
    ensurePythonMcp();
  }
} catch (error) {
  console.error(error.message);
  process.exit(1);
}

const secondsSince = (start) => `${((performance.now() - start) / 1000).toFixed(1)} s`;
const summary = [];
let failed = 0;
for (const name of chosen) {
  const started = performance.now();
  console.log(`\n== ${name}`);
  const error = await STEPS[name]().catch((error) => error);
  summary.push(`${name.padEnd(12)}${secondsSince(started).padStart(8)}  ${error ? `FAILED: ${error.message}` : "ok"}`);
  console.log(summary.at(-1));
  if (error) failed += 1;
  // What follows would test an older build.
  if (error && name === "build") break;
}
console.log(
  `\n${summary.join("\n")}\nSteps: ${summary.length - failed} passed, ${failed} failed, in ${secondsSince(0)}`,
);
process.exitCode = failed > 0 ? 1 : 0;
