// `npm run bench`: times this package, its peers and the floor on the same work, and prints Markdown tables.

import { execFile } from "node:child_process";
import { cpus } from "node:os";
import { parseArgs, promisify } from "node:util";
import { startDelayedServer } from "./delayed-link.mjs";
import { FEATURES } from "./features.mjs";
import { benchFile, HOSTS } from "./hosts.mjs";
import { medians, warmSampler } from "./measure.mjs";
import { bestPeer, cell, CLIENTS, comparison, duration, quantity, table, times } from "./report.mjs";
import { MAX_WORKER_BYTES, workerSize } from "./size.mjs";
import { FIRST_RESULT, TABLE, USUAL_CLIENTS, WIDE } from "./workloads.mjs";

const PARTS = {
  table: ["cold", ...Object.keys(TABLE), "first-result", "memory", "size"],
  wide: Object.keys({ ...WIDE, ...FEATURES }),
};
const CHOICES = { runtime: Object.keys(HOSTS), client: Object.keys(CLIENTS), only: Object.entries(PARTS).flat(2) };
const USAGE = `Usage: npm run bench -- [options]. The first three take lists with commas, and default to all.
${Object.entries(CHOICES)
  .map(([option, names]) => `  --${option.padEnd(8)} ${names.join(" ")}`)
  .join("\n")}
  --rounds   samples for each median (default 15)
  --profile  a directory for a CPU profile of each client in Node`;

function readSettings() {
  try {
    const names = [...Object.keys(CHOICES), "rounds", "profile"];
    const { values } = parseArgs({ options: Object.fromEntries(names.map((name) => [name, { type: "string" }])) });
    const settings = { rounds: Number(values.rounds ?? 15), profile: values.profile };
    if (!(settings.rounds >= 1)) throw new Error("--rounds must be at least 1");
    for (const [option, choices] of Object.entries(CHOICES)) {
      settings[option] = (values[option]?.split(",") ?? choices).flatMap((name) => PARTS[name] ?? name);
      const unknown = settings[option].find((name) => !choices.includes(name));
      if (unknown !== undefined) throw new Error(`Unknown --${option} "${unknown}"`);
    }
    return settings;
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exit(2);
  }
}

const settings = readSettings();
const isWanted = (name) => settings.only.includes(name);
const wanted = (workloads) => Object.entries(workloads).filter(([name]) => isWanted(name));

/** One value for each chosen client that can do the work, made one after another. */
async function byClient(make, able = USUAL_CLIENTS) {
  const values = {};
  for (const client of settings.client) if (able.includes(client)) values[client] = await make(client);
  return values;
}

async function inFreshProcesses(argumentsFor, rounds) {
  const sampler = (client) => async () =>
    Number((await promisify(execFile)(process.execPath, argumentsFor(client))).stdout);
  return medians(await byClient(sampler), rounds);
}

async function timeWork(hosts, batch, able) {
  return medians(await byClient((client) => warmSampler(hosts[client], batch), able), settings.rounds);
}

async function reportFirstResult(hosts, print, [name, work]) {
  const server = await startDelayedServer();
  try {
    const batch = { name, delayedUrl: server.url };
    const trips = await byClient(
      async (client) => (await hosts[client].time({ ...batch, count: 1 }), server.takeCount()),
    );
    print(work, await timeWork(hosts, batch));
    print({ title: "The same, in round trips", atMost: 1 }, trips, quantity(""));
  } finally {
    server.close();
  }
}

async function reportMemory(print) {
  for (const measure of ["live", "resident"]) {
    const figures = await inFreshProcesses((client) => ["--expose-gc", benchFile("memory.mjs"), client, measure], 3);
    const title = `Peak ${measure} memory for a result of S = 12 MB, beyond the parsed value`;
    print({ title, atMost: measure === "live" ? 3 : undefined }, figures, quantity("S"));
  }
}

async function reportGrowth(hosts, runtime) {
  const columns = ["Work", "A tenth of it", "All of it", "Growth (linear is 10×)", "Best peer, all", "Floor, all"];
  const print = table(`mayfly-mcp at ten times the size, in ${runtime}`, columns);
  for (const [name, work] of wanted({ ...WIDE, ...FEATURES })) {
    const able = name in FEATURES ? ["mayfly"] : work.clients;
    const samplers = await byClient((client) => warmSampler(hosts[client], { name, scale: 10 }), able);
    if (hosts.mayfly) samplers.tenth = await warmSampler(hosts.mayfly, { name, scale: 1 });
    const { tenth, mayfly, floor, ...peers } = await medians(samplers, settings.rounds);
    const [ours, others] = [
      [tenth, mayfly],
      [bestPeer(peers), floor],
    ].map((pair) => pair.map((ms) => cell(ms, duration)));
    print([work.title, ...ours, cell(mayfly / tenth, times), ...others]);
  }
}

async function reportSize() {
  const print = comparison("Size");
  const sizes = (options) => byClient(async (client) => (await workerSize(client, options)).bytes / 1024);
  const title = "Minimal Worker as wrangler bundles it, JS and wasm, gzipped";
  print({ title, atMost: MAX_WORKER_BYTES / 1024 }, await sizes(), quantity("KB"));
  print({ title: "The same, with `--minify`" }, await sizes({ minify: true }), quantity("KB"));
}

async function reportRuntime(runtime) {
  const print = comparison(`In ${runtime}`);
  if (runtime === "node" && isWanted("cold")) {
    const figures = await inFreshProcesses((client) => [benchFile("cold.mjs"), client], settings.rounds);
    print({ title: "Import and first call in a fresh process", faster: 5 }, figures);
  }
  const hosts = {};
  try {
    for (const client of settings.client) hosts[client] = await HOSTS[runtime](client, settings.profile);
    for (const [name, work] of wanted(TABLE)) print(work, await timeWork(hosts, { name }, work.clients));
    for (const entry of wanted(FIRST_RESULT)) await reportFirstResult(hosts, print, entry);
    if (runtime === "node" && isWanted("memory")) await reportMemory(print);
    await reportGrowth(hosts, runtime);
  } finally {
    await Promise.all(Object.values(hosts).map((host) => host.close()));
  }
}

console.log(
  `Node ${process.versions.node} on ${cpus().length} × ${cpus()[0].model}. Medians of ${settings.rounds} rounds.`,
);
for (const runtime of settings.runtime) await reportRuntime(runtime);
if (isWanted("size")) await reportSize();
