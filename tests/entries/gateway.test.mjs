// examples/gateway in workerd, over a 2026 server, an old one and one that is down.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startServers } from "../servers/all.mjs";
import { refusedUrl } from "../servers/fault-control.mjs";
import { eventually } from "../support/wait.mjs";
import { startWorker } from "../support/workerd.mjs";

const { urls, close } = await startServers(["modern", "stateful", "fault"]);
const gateway = await startWorker({
  entry: new URL("../../examples/gateway/index.js", import.meta.url),
  bindings: {
    GATEWAY_TOKEN: "gate",
    SEARCH_URL: `${urls.modern}?test=gateway`,
    SEARCH_TOKEN: "search-token",
    ARCHIVE_URL: `${urls.stateful}?test=gateway`,
    BILLING_URL: await refusedUrl(urls.fault),
  },
});
after(() => gateway.close().then(close));

const headers = { authorization: "Bearer gate" };
const post = (calls, signal) =>
  fetch(`${gateway.url}/calls`, { method: "POST", headers, body: JSON.stringify(calls), signal });
const logOf = async (url) => (await fetch(new URL("/log?test=gateway", url))).json();

test("lists two servers' tools, names the third, and gives each only its own token", async () => {
  const { tools, failures } = await (await fetch(`${gateway.url}/tools`, { headers })).json();
  assert.deepEqual(
    tools.map(({ name }) => name).filter((name) => name.endsWith("echo")),
    ["search__echo", "archive__echo"],
  );
  assert.deepEqual(
    failures.map(({ server, kind }) => [server, kind]),
    [["billing", "network"]],
  );
  const tokens = async (url) => [
    ...new Set((await logOf(url)).requests.map((request) => request.headers.authorization)),
  ];
  assert.deepEqual([await tokens(urls.modern), await tokens(urls.stateful)], [["Bearer search-token"], [undefined]]);
});

test("streams each call's progress, and then its result or error", async () => {
  const response = await post(
    ["search__progress", "archive__progress", "billing__pay"].map((name) => ({ name, arguments: { steps: 2 } })),
  );
  const events = [[], [], []];
  for (const [, event, json] of (await response.text()).matchAll(/event: (\w+)\ndata: (.*)/g)) {
    const { call, progress, result, kind } = JSON.parse(json);
    events[call].push(`${event} ${progress ?? kind ?? result.content[0].text}`);
  }
  const finished = ["progress 1", "progress 2", "result done"];
  assert.deepEqual(events, [finished, finished, ["error network"]]);
});

test("progress arrives while the tool runs, and hanging up ends the old server's session", async () => {
  const controller = new AbortController();
  const response = await post(
    [{ name: "archive__progress", arguments: { steps: 10_000, delayMs: 20 } }],
    controller.signal,
  );
  assert.match(new TextDecoder().decode((await response.body.getReader().read()).value), /^event: progress/);
  assert.notEqual((await logOf(urls.stateful)).sessions.length, 0);
  controller.abort();
  await eventually(async () => (await logOf(urls.stateful)).sessions.length === 0);
});

test("refuses strangers and bad bodies", async () => {
  assert.equal((await fetch(`${gateway.url}/tools`, { headers: { authorization: "Bearer other" } })).status, 401);
  assert.equal((await post({ name: "search__echo" })).status, 400);
});
