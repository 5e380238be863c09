// Starts scripted servers and a Worker for one job, and stops them after it.

import { openStage } from "../servers/fault-control.mjs";
import { start } from "../servers/fault.mjs";
import { startWorker } from "../support/workerd.mjs";

const HUNG_MS = 45_000;

/** Runs `job` with one scripted server for each script, under the same names. */
export async function withServers(scripts, job) {
  const fault = await start();
  try {
    const servers = {};
    for (const [name, script] of Object.entries(scripts)) servers[name] = await openStage(fault.url, script);
    return await job(servers);
  } finally {
    await fault.close();
  }
}

/** Runs `job` with the Worker in `file`. Its `ask` gives the JSON that a path answers with. */
export async function withWorker(file, options, job) {
  const worker = await startWorker({ entry: new URL(file, import.meta.url), ...options });
  const request = (path, query) =>
    fetch(`${worker.url}/${path}?${new URLSearchParams(query)}`, { signal: AbortSignal.timeout(HUNG_MS) });
  async function ask(path, query) {
    const response = await request(path, query);
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  }
  try {
    return await job({ ...worker, request, ask });
  } finally {
    await worker.close();
  }
}

/** Runs `job(0)` to `job(count - 1)`, `width` at a time. */
export async function inParallel(count, width, job) {
  let next = 0;
  const lane = async () => {
    while (next < count) await job(next++);
  };
  await Promise.all(Array.from({ length: width }, lane));
}

/** Checks that a request ended by `ctx.abort()`, and neither in an answer nor in an error of ours. */
export async function assertAborted(responding) {
  const text = await responding
    .then((response) => response.text())
    .catch(({ name }) => (name === "TimeoutError" ? "it hung" : "abort"));
  if (!/abort/i.test(text) || /McpError/.test(text)) throw new Error(`The request was not aborted: ${text}`);
}
