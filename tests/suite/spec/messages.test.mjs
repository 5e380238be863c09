// What the specification asks of each message that a client sends, and of how it reads a result or an error.

import { eventStream, httpSseFetch, inTurn, memoryFetch, olderFetch, resultFor } from "../../servers/memory.mjs";
import { assertRan, callEcho, ECHO, listTools, RAN } from "../../support/calls.mjs";
import { modernClient, olderClient } from "../../support/memory-client.mjs";
import { assert, test } from "../../support/portable.mjs";
import { FILLED, HANDSHAKE, isModern, MODERN, OLDER } from "../../support/protocol.mjs";
import { inBothEras, table } from "../../support/table.mjs";
import { eventually, sleep } from "../../support/wait.mjs";

const KEY = "io.modelcontextprotocol/";
const TASKS = `${KEY}tasks`;
const HANDLERS = { onElicit: () => FILLED, onSample: () => ({}), onRoots: () => ({ roots: [] }), onLog() {} };
const ANYTHING = { tools: [], prompts: [], resources: [], resourceTemplates: [], contents: [], supportedVersions: [] };
const capabilitiesIn = ({ message }) => message.params._meta[`${KEY}clientCapabilities`];

/** By method: a call, and the `Mcp-Name` that goes with it. */
const CALLS = {
  "server/discover": [(mcp) => mcp.discover(), null],
  "tools/list": [listTools, null],
  "prompts/list": [(mcp) => mcp.listPrompts(), null],
  "resources/list": [(mcp) => mcp.listResources(), null],
  "resources/templates/list": [(mcp) => mcp.listResourceTemplates(), null],
  "completion/complete": [(mcp) => mcp.complete({ ref: { type: "ref/prompt", name: "p" }, argument: {} }), null],
  "tools/call": [(mcp) => mcp.callTool({ name: "Tool" }), "Tool"],
  "prompts/get": [(mcp) => mcp.getPrompt({ name: "Prompt" }), "Prompt"],
  "resources/read": [(mcp) => mcp.readResource({ uri: "file:///A b" }), "file:///A b"],
  "tasks/get": [(mcp) => mcp.getTask({ taskId: "T" }), "T"],
  "tasks/update": [(mcp) => mcp.updateTask({ taskId: "T", inputResponses: {} }), "T"],
  "tasks/cancel": [(mcp) => mcp.cancelTask({ taskId: "T" }), "T"],
  "example/Other": [(mcp) => mcp.request("example/Other", { name: "n" }), null],
};

test("a 2026 session is one self-contained POST for each call, whatever its handlers", async () => {
  const fetch = memoryFetch((message) => {
    const response = resultFor(message, ANYTHING);
    response.headers.set("mcp-session-id", "not-for-2026");
    return response;
  });
  await modernClient(fetch, HANDLERS).session(async (mcp) => {
    for (const [call] of Object.values(CALLS)) await call(mcp);
  });
  assert.deepEqual(
    fetch.requests.map(({ what }) => what),
    Object.keys(CALLS),
  );
  for (const request of fetch.requests) {
    const { what, headers, message } = request;
    const sent = ["mcp-protocol-version", "mcp-method", "mcp-name", "mcp-session-id"].map((name) => headers.get(name));
    assert.deepEqual(sent, [MODERN, what, CALLS[what][1], null]);
    assert.deepEqual([message.jsonrpc, message.params._meta[`${KEY}protocolVersion`]], ["2.0", MODERN], what);
    assert.equal(message.params._meta[`${KEY}clientInfo`].name, "mayfly-mcp", what);
    const declared = { elicitation: { form: {}, url: {} }, sampling: {}, roots: {}, extensions: { [TASKS]: {} } };
    assert.deepEqual(capabilitiesIn(request), declared, what);
  }
});

test("ids and progress tokens are strings or integers, and distinct among requests in flight", async () => {
  const fetch = memoryFetch(inTurn({}));
  const call = (mcp) => mcp.callTool(ECHO, { onProgress() {}, _meta: { progressToken: "mine" } });
  await modernClient(fetch).session((mcp) => Promise.all([call(mcp), call(mcp), call(mcp)]));
  for (const pick of [({ id }) => id, ({ params }) => params._meta.progressToken]) {
    const values = fetch.requests.map(({ message }) => pick(message));
    assert.equal(new Set(values.filter((value) => typeof value === "string" || Number.isInteger(value))).size, 3);
  }
});

test("neither a caller's _meta nor its headers replace what the protocol owns", async () => {
  const fetch = memoryFetch(inTurn({}));
  const headers = {
    "mcp-protocol-version": OLDER,
    "mcp-method": "ping",
    "mcp-name": "other",
    "mcp-session-id": "mine",
  };
  const _meta = { [`${KEY}protocolVersion`]: OLDER };
  await modernClient(fetch).session((mcp) => mcp.callTool({ ...ECHO, _meta }, { headers }));
  const [sent] = fetch.requests;
  assert.deepEqual(
    Object.keys(headers).map((name) => sent.headers.get(name)),
    [MODERN, "tools/call", "echo", null],
  );
  assert.equal(sent.message.params._meta[`${KEY}protocolVersion`], MODERN);
});

test("a caller's extensions are declared beside ours, and a tool's _meta comes through", async () => {
  const ui = { [`${KEY}ui`]: { mimeTypes: ["text/html;profile=mcp-app"] } };
  const tools = [
    { name: "a", icons: [{ src: "https://memory.invalid/a.png" }], _meta: { ui: { resourceUri: "ui://a" } } },
  ];
  const fetch = memoryFetch(inTurn({ tools }));
  assert.deepEqual((await modernClient(fetch, { capabilities: { extensions: ui } }).session(listTools)).tools, tools);
  assert.deepEqual(fetch.requests.map(capabilitiesIn), [{ extensions: { ...ui, [TASKS]: {} } }]);
});

table(
  "a 2026 request asks for log messages only when someone takes them",
  {
    nobody: [{ logLevel: "debug" }, undefined],
    onLog: [{ onLog() {} }, "info"],
    both: [{ onLog() {}, logLevel: "alert" }, "alert"],
  },
  async ([options, level]) => {
    const fetch = memoryFetch(inTurn({}));
    await modernClient(fetch, options).session(callEcho);
    assert.equal(fetch.requests[0].message.params._meta[`${KEY}logLevel`], level);
  },
);

test("progress may be fractional, and have no total", async () => {
  const fetch = memoryFetch(({ id, params }) => {
    const stream = eventStream();
    const { progressToken } = params._meta;
    stream.send({ method: "notifications/progress", params: { progressToken, progress: 0.25 } });
    stream.send({ method: "notifications/progress", params: { progressToken, progress: 0.5, total: 1.5 } });
    stream.send({ id, result: {} });
    return stream.response;
  });
  const seen = [];
  const onProgress = ({ progress, total }) => seen.push([progress, total]);
  await modernClient(fetch).session((mcp) => mcp.callTool(ECHO, { onProgress }));
  assert.deepEqual(seen, [
    [0.25, undefined],
    [0.5, 1.5],
  ]);
});

table(
  "a resultType that the method does not have is invalid",
  {
    "a task for a prompt": ["prompts/get", "task"],
    "a task for a read": ["resources/read", "task"],
    "input for a completion": ["completion/complete", "input_required"],
    "input for discovery": ["server/discover", "input_required"],
    "one of an undeclared extension": ["example/Other", "example/later"],
  },
  async ([method, resultType]) => {
    const fetch = memoryFetch(inTurn({ ...ANYTHING, resultType, taskId: "T", status: "working", requestState: "s" }));
    await assert.rejects(modernClient(fetch).session(CALLS[method][0]), { kind: "protocol", message: /resultType/ });
    assert.equal(fetch.requests.length, 1);
  },
);

test("a declared extension may have a resultType of its own", async () => {
  const fetch = memoryFetch(inTurn({ resultType: "example/later" }));
  const client = modernClient(fetch, { capabilities: { extensions: { "com.example/later": {} } } });
  assert.equal((await client.session(CALLS["example/Other"][0])).resultType, "example/later");
});

table(
  "the codes from -32000 to -32019 are the server's, and mean nothing to us",
  inBothEras({ closed: -32000, timeout: -32001, "not found": -32002, last: -32019 }),
  async ([protocol, code]) => {
    const error = { code, message: "Request timed out" };
    const fetch = olderFetch(
      ({ id, method }) => method === "resources/read" && Response.json({ jsonrpc: "2.0", id, error }),
    );
    const reading = olderClient(fetch, { protocol }).session(CALLS["resources/read"][0]);
    assert.ok(!(await assert.rejects(reading, { kind: "rpc", code })).retryable);
    assert.equal(fetch.sent("resources/read").length, 1);
  },
);

test("an older session begins with the handshake, and every later request names its revision and session", async () => {
  const fetch = olderFetch(
    async (message) => {
      // Time for a call to overtake the handshake, if it would.
      if (HANDSHAKE.includes(message.method)) await sleep(20);
      return ["tools/call", "logging/setLevel"].includes(message.method) && resultFor(message, {});
    },
    { logging: {} },
  );
  const clientInfo = { name: "mine", version: "1" };
  await olderClient(fetch, { ...HANDLERS, clientInfo }).session((mcp) => Promise.all([callEcho(mcp), callEcho(mcp)]));
  const [first, ...later] = fetch.requests;
  const capabilities = { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} };
  assert.deepEqual(first.message.params, { protocolVersion: OLDER, capabilities, clientInfo });
  assert.deepEqual(
    fetch.requests.map(({ what }) => what),
    [...HANDSHAKE, "logging/setLevel", "GET", "tools/call", "tools/call", "DELETE"],
  );
  for (const { what, headers, message } of later) {
    const sent = ["mcp-protocol-version", "mcp-session-id", "mcp-method"].map((name) => headers.get(name));
    assert.deepEqual([...sent, isModern(message)], [OLDER, "session-1", null, false], what);
  }
  assert.ok(!("id" in fetch.sent("notifications/initialized")[0].message));
  assert.match(fetch.sent("GET")[0].headers.get("accept"), /text\/event-stream/);
});

test("detection offers the newest older revision, and no log level to a server without logging", async () => {
  const fetch = olderFetch(
    (message) => message.method === "tools/call" && !isModern(message) && resultFor(message, {}),
  );
  await olderClient(fetch, { protocol: "auto", onLog() {} }).session(callEcho);
  assert.equal(fetch.sent("initialize")[0].message.params.protocolVersion, OLDER);
  assert.deepEqual(fetch.sent("logging/setLevel"), []);
});

test("over HTTP+SSE a call is cancelled by a notification, and its late response is discarded", async () => {
  const controller = new AbortController();
  const fetch = httpSseFetch(({ id, method, params }, stream) => {
    if (method === "notifications/cancelled") stream.send({ id: params.requestId, result: { content: ["late"] } });
    else if (params?.name === "slow") controller.abort();
    else if (method === "tools/call") stream.send({ id, result: { content: RAN } });
  });
  await olderClient(fetch, { protocol: "auto", transport: "sse" }).session(async (mcp) => {
    await assert.rejects(mcp.callTool({ name: "slow" }, { signal: controller.signal }), { kind: "aborted" });
    const { message } = await eventually(() => fetch.sent("notifications/cancelled")[0]);
    assert.equal(message.params.requestId, fetch.sent("tools/call")[0].message.id);
    assertRan(await callEcho(mcp));
  });
  assert.equal(fetch.sent("GET").length, 1);
});

test("a result that an HTTP+SSE server puts in its reply to the POST is not lost", async () => {
  const fetch = httpSseFetch((message) =>
    message.method === "tools/call" ? resultFor(message, { content: RAN }) : undefined,
  );
  assertRan(await olderClient(fetch, { protocol: "2024-11-05", transport: "sse" }).session(callEcho));
});

test("each scope of one client declares its own handlers, log level and provider's extensions", async () => {
  const fetch = memoryFetch(inTurn({ content: RAN }));
  const client = modernClient(fetch);
  const auth = { token: () => "t", extensions: { "vendor/sign-in": {} } };
  const { onLog, onRoots } = HANDLERS;
  for (const options of [{}, { auth }, { onRoots }, { onLog, logLevel: "error" }, { onLog }, {}])
    await client.session(callEcho, options);
  const declared = fetch.requests.map(({ message }) => {
    const { [`${KEY}clientCapabilities`]: capabilities, [`${KEY}logLevel`]: level } = message.params._meta;
    return ["vendor/sign-in" in capabilities.extensions, "roots" in capabilities, level].join();
  });
  const plain = "false,false,";
  assert.deepEqual(declared, [plain, "true,false,", "false,true,", `${plain}error`, `${plain}info`, plain]);
});
