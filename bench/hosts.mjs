// Gives each client a process of its own, so that none pays for another's garbage or type feedback.

import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startWorker } from "../tests/support/workerd.mjs";

export const benchFile = (name) => fileURLToPath(new URL(name, import.meta.url));

/** Writes a module to a scratch directory, for as long as `use` takes. */
export async function withEntry(source, use) {
  const directory = await mkdtemp(join(tmpdir(), "mayfly-bench-"));
  try {
    await writeFile(join(directory, "worker.mjs"), source);
    return await use(join(directory, "worker.mjs"), directory);
  } finally {
    await rm(directory, { recursive: true });
  }
}

function node(client, profileDirectory) {
  const execArgv = profileDirectory
    ? ["--cpu-prof", `--cpu-prof-dir=${profileDirectory}`, `--cpu-prof-name=${client}.cpuprofile`]
    : [];
  const child = fork(benchFile("in-node.mjs"), [client], { execArgv });
  const exited = once(child, "exit").then(() => [{ error: "the process ended" }]);
  return {
    async time(batch) {
      child.send(batch);
      const [{ elapsed, error }] = await Promise.race([once(child, "message"), exited]);
      if (error) throw new Error(`${client}, ${batch.name}: ${error}`);
      return elapsed;
    },
    close: () => (child.connected && child.disconnect(), exited),
  };
}

async function workerd(client) {
  const from = (file) => `from ${JSON.stringify(benchFile(file))};`;
  const source = `
    import { create } ${from(`clients/${client}.mjs`)}
    import { worker } ${from("in-workerd.mjs")}
    ${client === "mayfly" ? `import { FEATURES } ${from("features.mjs")}` : "const FEATURES = {};"}
    export default worker(create, FEATURES);`;
  const { url, close } = await withEntry(source, (entry) => startWorker({ entry }));
  async function request(batch) {
    const started = performance.now();
    const { error } = await (await fetch(url, { method: "POST", body: JSON.stringify(batch) })).json();
    if (error) throw new Error(`${client}, ${batch.name}: ${error}`);
    return performance.now() - started;
  }
  return {
    /** A Worker's clock need not move during CPU work, so this is timed from outside, less an empty batch. */
    async time(batch) {
      const overhead = await request({ ...batch, count: 0 });
      return Math.max((await request(batch)) - overhead, 0);
    },
    close,
  };
}

/** Each gives `{ time(batch), close() }`. */
export const HOSTS = { node, workerd };
