// Runs the official suite's client scenarios one at a time, as its suite mode ignores crashes and ticks empty runs.
// Usage: node tests/conformance/run.mjs [--list] [--verbose] [text that a run's name must contain]...

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ROOT } from "../../scripts/setup/programs.mjs";
import { ENV, LOOPBACK_PRELOAD } from "../support/commands.mjs";

const SUITE = join(ROOT, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
const VERSIONS = ["2025-11-25", "2026-07-28"];
const RUN_TIMEOUT_MS = 60_000;

const { values: flags, positionals: filters } = parseArgs({
  options: { list: { type: "boolean" }, verbose: { type: "boolean" } },
  allowPositionals: true,
});

function conformance(...args) {
  const env = {
    ...ENV,
    NODE_OPTIONS: LOOPBACK_PRELOAD,
    // The suite is a large bundle that starts once for each run.
    NODE_COMPILE_CACHE: join(ROOT, "node_modules/.cache/conformance"),
  };
  return spawnSync(process.execPath, [SUITE, ...args], { cwd: ROOT, env, encoding: "utf8", timeout: RUN_TIMEOUT_MS });
}

/** A scenario runs under each of VERSIONS that it applies to, or else under the one that it names. */
function listRuns() {
  const { stdout } = conformance("list", "--client");
  return [...stdout.matchAll(/^ {2}- (\S+) \[(.+)\]$/gm)].flatMap(([, scenario, tags]) => {
    const current = VERSIONS.filter((version) => tags.includes(version));
    return (current.length > 0 ? current : [tags.split(",").at(-1)]).map((version) => ({
      name: `${scenario} ${version}`,
      args: ["--scenario", scenario, ...(version === "extension" ? [] : ["--spec-version", version])],
    }));
  });
}

function perform({ name, args }) {
  const { status, stdout, stderr } = conformance("client", "--command", "node tests/conformance/driver.mjs", ...args);
  const [, passed, failed, warnings] = /^Passed: (\d+)\/\d+, (\d+) failed, (\d+) warnings$/m.exec(stderr) ?? [];
  // Some scenarios forgive a client that ends with an error. Outside auth/, where a refusal is the point, we do not.
  const crashed = !name.startsWith("auth/") && /^Client exited with code/m.test(stderr);
  const ok = status === 0 && Number(passed) > 0 && failed === "0" && warnings === "0" && !crashed;
  if (!ok || flags.verbose) console.log(stdout + stderr);
  console.log(`${ok ? "ok    " : "FAILED"} ${name}: ${passed ?? 0} checks passed`);
  return ok;
}

const runs = listRuns().filter(({ name }) => filters.length === 0 || filters.some((text) => name.includes(text)));
if (runs.length === 0) throw new Error("No scenario matches");
if (flags.list) {
  for (const { name } of runs) console.log(name);
} else {
  const passed = runs.filter(perform).length;
  console.log(`${passed} passed, ${runs.length - passed} failed`);
  process.exitCode = passed === runs.length ? 0 : 1;
}
