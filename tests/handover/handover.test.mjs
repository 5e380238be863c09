// Two separate workerd processes that share only a KV store hand over a cache, a session, an input and a task.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startServers } from "../servers/all.mjs";
import { createProject } from "../support/install.mjs";
import { textOf, tool, watch } from "../support/watch.mjs";
import { startWorker } from "../support/workerd.mjs";

const VIA = { name: "x-via", value: "binding" };

const servers = await startServers(["modern", "stateful"]);
const { modern, stateful } = servers.urls;
const options = {
  entry: new URL("worker.mjs", import.meta.url),
  kvNamespaces: ["STORE"],
  resourcePersistencePath: createProject(),
  serviceBindings: {
    SERVICE: { external: { address: new URL(stateful).host, http: { injectRequestHeaders: [VIA] } } },
  },
};
const [first, second] = [await startWorker(options), await startWorker(options)];
after(() => Promise.all([first.close(), second.close(), servers.close()]));

async function perform(worker, step, { url }, params, more) {
  const response = await fetch(worker.url, { method: "POST", body: JSON.stringify({ step, url, params, ...more }) });
  const body = await response.text();
  assert.equal(response.status, 200, body);
  return JSON.parse(body);
}

test("a new isolate starts with the tool list", async () => {
  const server = watch(modern, { ttl: 600_000 });
  const listed = await perform(first, "list", server);
  assert.deepEqual(await server.sent(), ["tools/list"]);
  assert.deepEqual(await perform(second, "list", server), listed);
  assert.deepEqual(await server.sent(), []);
});

test("a new isolate starts with an older server's revision", async () => {
  const server = watch(stateful);
  await perform(first, "list", server);
  await server.idle();
  const cold = await server.sent();
  await perform(second, "list", server);
  await server.idle();
  assert.deepEqual(await server.sent(), ["initialize", "notifications/initialized", "tools/list", "DELETE"]);
  assert.equal(cold.length, 5);
});

test("a session goes on in the other isolate, which ends it", async () => {
  const server = watch(stateful);
  const count = tool("count", { key: server.id });
  assert.equal(textOf(await perform(first, "detach", server, count)), "1");
  assert.equal((await server.log()).sessions.length, 1);
  await server.sent();
  assert.equal(textOf(await perform(second, "resume", server, count)), "2");
  await server.idle();
  assert.deepEqual(await server.sent(), ["tools/call", "DELETE"]);
});

test("a deferred input is answered in the other isolate", async () => {
  const server = watch(modern);
  assert.deepEqual(await perform(first, "defer", server, tool("ask", { questions: ["form"] })), { kind: "input" });
  const [{ content }] = JSON.parse(textOf(await perform(second, "answer", server)));
  assert.deepEqual(content, { name: "Kim", seats: 2 });
  assert.deepEqual((await server.log()).notes, ["answered"]);
});

test("a task is answered and awaited in the other isolate", async () => {
  const server = watch(modern);
  assert.equal((await perform(first, "startTask", server, tool("task", { outcome: "ask" }))).status, "working");
  assert.equal(JSON.parse(textOf(await perform(second, "awaitTask", server))).name, "Kim");
  assert.deepEqual((await server.log()).notes, ["task created"]);
});

test("a task is cancelled from the other isolate", async () => {
  const server = watch(modern);
  await perform(first, "startTask", server, tool("task", { outcome: "never" }));
  await perform(second, "cancelTask", server);
  await server.noted("task cancelled");
});

test("a real service binding carries a whole session", async () => {
  const server = watch(stateful);
  assert.equal((await perform(first, "list", server, undefined, { bound: true })).tools.length, 10);
  assert.equal(await server.count("DELETE"), 1);
  for (const { headers } of await server.requests()) assert.equal(headers[VIA.name], VIA.value);
});
