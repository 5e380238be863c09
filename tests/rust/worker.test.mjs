// examples/rust-worker in real workerd.
//
// It is built with cargo and wasm-bindgen alone, as worker-build takes minutes to install. To test what worker-build
// made instead, run that in the example's folder and set MAYFLY_WORKER_BUILD=1.

import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { after, test } from "node:test";
import { startServers } from "../servers/all.mjs";
import { textOf, tool, watch } from "../support/watch.mjs";
import { startWorker } from "../support/workerd.mjs";
import { buildWasm, ROOT } from "./cargo.mjs";

const EXAMPLE = "examples/rust-worker";
const BY_WORKER_BUILD = Boolean(process.env.MAYFLY_WORKER_BUILD);

async function build() {
  if (BY_WORKER_BUILD) {
    return { entry: join(ROOT, EXAMPLE, "build/index.js"), wasm: join(ROOT, EXAMPLE, "build/index_bg.wasm") };
  }
  const { wasm, glue } = await buildWasm(EXAMPLE, "mayfly_rust_worker", "debug");
  const entry = join(dirname(glue), "entry.js");
  writeFileSync(
    entry,
    `import module from "./${basename(wasm)}";
     import { fetch, initSync } from "./${basename(glue)}";
     initSync({ module });
     export default { fetch };`,
  );
  return { entry, wasm };
}

const { entry, wasm } = await build();
const servers = await startServers(["modern", "stateful"]);
after(servers.close);

/** Resolves with a function that sends the Worker a GET, or a POST of `body`. */
async function deploy(context, bindings) {
  const worker = await startWorker({ entry, bindings });
  context.after(worker.close);
  return (body) => fetch(worker.url, body && { method: "POST", body: JSON.stringify(body) });
}

for (const name of ["modern", "stateful"]) {
  test(`serves concurrent requests from one client, and leaves nothing on a ${name} server`, async (context) => {
    const server = watch(servers.urls[name]);
    const send = await deploy(context, { MCP_URL: server.url, MCP_TOKEN: "example-token" });
    const json = async (body) => (await send(body)).json();

    const texts = Array.from({ length: 30 }, (_, index) => `request ${index}`);
    const results = await Promise.all(texts.map((text) => json(tool("echo", { text }))));
    assert.deepEqual(results.map(textOf), texts);
    assert.equal((await json()).tools[0].name, "echo");
    assert.equal(textOf(await json(tool("progress", { steps: 2, delayMs: 5 }))), "done");
    assert.equal((await json({ name: "fail" })).isError, true);
    assert.equal((await send({ arguments: {} })).status, 400);

    await server.idle();
    for (const { headers } of await server.requests()) assert.equal(headers.authorization, "Bearer example-token");

    const refused = await send(tool("missing"));
    const { kind, code } = (await refused.json()).error;
    assert.deepEqual([refused.status, kind, code], [502, "rpc", -32602]);
  });
}

// wasm-bindgen copies them from the package.json beside a crate that imports a `module`.
test("worker-build can read the output, as it names no npm dependency", { skip: BY_WORKER_BUILD }, () => {
  assert.equal(existsSync(join(dirname(wasm), "package.json")), false);
});

test("none of the npm package's exports is in the Worker", () => {
  const exportsOf = (file) => WebAssembly.Module.exports(new WebAssembly.Module(readFileSync(file)));
  const ours = exportsOf(join(ROOT, "dist/mayfly.wasm"))
    .filter(({ kind, name }) => kind === "function" && !name.startsWith("__"))
    .map(({ name }) => name);
  const theirs = exportsOf(wasm).map(({ name }) => name);
  assert.ok(ours.length > 0 && theirs.includes("fetch"));
  assert.deepEqual(
    theirs.filter((name) => ours.includes(name)),
    [],
  );
});
