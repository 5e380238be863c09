// Runs tests/suite/ on each runtime, against the packed tarball installed outside the checkout.
// Usage: node tests/support/run-suite.mjs [--runtime node,workerd] [--filter regexp] [--dist] [--verbose]

import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ROOT } from "../../scripts/setup/programs.mjs";
import { startServers } from "../servers/all.mjs";
import { copyDist, createProject, npmInstall, pack } from "./install.mjs";
import { runners } from "./runners.mjs";

/** Tests mostly wait, so a few runtimes share even two cores well. */
const RUNTIMES_AT_ONCE = 3;

const { values: flags } = parseArgs({
  options: {
    runtime: { type: "string", default: Object.keys(runners).join(",") },
    filter: { type: "string", default: "" },
    dist: { type: "boolean" },
    verbose: { type: "boolean" },
  },
});

const filter = new RegExp(flags.filter);

/** A filter that names files loads those only. Any other is matched against "file: test name". */
function chooseFiles() {
  const files = readdirSync(join(ROOT, "tests/suite"), { recursive: true }).filter((f) => f.endsWith(".test.mjs"));
  const named = files.filter((file) => filter.test(file));
  return (named.length > 0 ? named : files).sort();
}

function prepareProject() {
  const project = createProject();
  if (flags.dist) copyDist(project);
  else npmInstall(project, pack(project));
  cpSync(join(ROOT, "tests"), join(project, "tests"), { recursive: true });
  const lines = [
    'import { beginFile } from "./tests/support/portable.mjs";',
    'export { runTests } from "./tests/support/portable.mjs";',
    ...chooseFiles().map((file) => `beginFile("${file}"); await import("./tests/suite/${file}");`),
  ];
  writeFileSync(join(project, "suite.mjs"), lines.join("\n"));
  return project;
}

async function runOn(name, project, servers) {
  const tally = { passed: 0, failed: 0, skipped: 0, ended: 0 };
  const { promise: ended, resolve: end } = Promise.withResolvers();
  const record = ({ outcome, name: test, ms = 0, detail }) => {
    tally[outcome] += 1;
    if (outcome === "ended") end();
    else if (outcome === "failed") console.log(`FAILED [${name}] ${test}\n${detail.replace(/^/gm, "    ")}`);
    else if (flags.verbose) console.log(`${outcome} [${name}] ${test} (${ms} ms)`);
  };
  const print = (line) =>
    line.startsWith('{"suiteEvent":') ? record(JSON.parse(line).suiteEvent) : console.log(`[${name}] ${line}`);

  const started = performance.now();
  try {
    await runners[name]({ name, project, settings: { servers, filter: flags.filter }, print, ended });
    if (!tally.ended) throw new Error("the runtime stopped before the last test");
    if (tally.passed + tally.failed === 0) throw new Error("no test ran");
  } catch (error) {
    record({ outcome: "failed", name: "the run", detail: error.message });
  }
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  console.log(`${name}: ${tally.passed} ok, ${tally.failed} not ok, ${tally.skipped} skipped, in ${seconds} s`);
  return tally;
}

const waiting = flags.runtime.split(",");
const unknown = waiting.find((name) => !runners[name]);
if (unknown) throw new Error(`No runtime "${unknown}" here. There are: ${Object.keys(runners).join(", ")}`);
if (!runners.node20) console.log("There is no Node 20 on PATH, so the oldest supported Node is not tested.");

const project = prepareProject();
const { urls, close } = await startServers();
const total = { passed: 0, failed: 0 };
async function takeTurns() {
  while (waiting.length > 0) {
    const { passed, failed } = await runOn(waiting.shift(), project, urls);
    total.passed += passed;
    total.failed += failed;
  }
}
await Promise.all(Array.from({ length: RUNTIMES_AT_ONCE }, takeTurns));
await close();
console.log(`${total.passed} passed, ${total.failed} failed`);
process.exit(total.failed > 0 ? 1 : 0);
