// Bad arguments are `usage` errors that name the cause, with nothing sent.

import { createClient } from "mayfly-mcp";
import { MEMORY_URL, memoryFetch, resultFor } from "../../servers/memory.mjs";
import { callEcho, ECHO } from "../../support/calls.mjs";
import { assert, test } from "../../support/portable.mjs";
import { MODERN } from "../../support/protocol.mjs";
import { inBothEras, table } from "../../support/table.mjs";

const url = MEMORY_URL;
const usage = (message) => ({ name: "McpError", kind: "usage", message, mayHaveRun: false });
const recording = () => memoryFetch((message) => resultFor(message, { content: [] }));

const BAD_AT_ANY_LEVEL = {
  "an unknown option": [{ timeoutMs: 5 }, /timeoutMs/],
  "a name from Object.prototype": [{ constructor: 5 }, /constructor/],
  "a newline in a header": [{ headers: { "x-key": "a\nb" } }, /x-key/],
  "a NUL in a header": [{ headers: [["x-key", "a\0b"]] }, /x-key/],
  "a header that is not Latin-1": [{ headers: { "x-key": "€" } }, /x-key/],
  "a header that is an object": [{ headers: { "x-key": {} } }, /x-key/],
  "a bad header name": [{ headers: { "x key": "a" } }, /header/],
  "headers that are text": [{ headers: "x-key: a" }, /headers/],
  "a negative timeout": [{ timeout: -1 }, /timeout/],
  "a timeout of NaN": [{ timeout: NaN }, /timeout/],
  "a timeout in text": [{ maxTotalTimeout: "5" }, /maxTotalTimeout/],
};
const BAD_CREDENTIALS = {
  "a newline in a token": [{ auth: "a\nb" }, /auth|token/],
  "an empty token": [{ auth: "" }, /auth|token/],
  "a number for auth": [{ auth: 5 }, /auth/],
  "null for auth": [{ auth: null }, /auth/],
  "auth and an Authorization header": [{ auth: "a", headers: { Authorization: "Bearer b" } }, /auth/i],
  "a fetch that is none": [{ fetch: {} }, /fetch/],
  "a handler that is none": [{ onElicit: "yes" }, /onElicit/],
  "an unknown log level": [{ logLevel: "loud" }, /logLevel/],
  "a store that is none": [{ cacheStore: {} }, /cacheStore/],
};

table(
  "createClient throws at once",
  {
    ...BAD_AT_ANY_LEVEL,
    ...BAD_CREDENTIALS,
    "no URL": [{ url: undefined }, /url/i],
    "a relative URL": [{ url: "memory.invalid/mcp" }, /url/i],
    "a WebSocket URL": [{ url: "wss://memory.invalid" }, /http/i],
    "a file URL": [{ url: new URL("file:///mcp") }, /http/i],
    "an unknown revision": [{ protocol: "2023-01-01" }, /protocol/],
    "an unknown transport": [{ transport: "stdio" }, /transport/],
    "a transport in capitals": [{ transport: "SSE" }, /transport/],
    "a revision that its transport lacks": [{ protocol: MODERN, transport: "sse" }, /transport|protocol/],
    "an unknown limit": [{ limits: { messageSize: 5 } }, /messageSize/],
    "a negative limit": [{ limits: { pages: -1 } }, /pages/],
    "a fraction of a retry": [{ retries: 1.5 }, /retries/],
    "a BigInt in the capabilities": [{ capabilities: { experimental: { a: { n: 1n } } } }, /BigInt|capabilities/i],
    "an option of a scope": [{ signal: AbortSignal.abort }, /signal/],
  },
  ([options, message]) => assert.throws(() => createClient({ url, fetch: recording(), ...options }), usage(message)),
);

test("createClient needs options", () => {
  for (const options of [undefined, null, url]) assert.throws(() => createClient(options), usage(/./));
});

table(
  "a bad scope throws from open, and rejects session and respond before their body runs",
  {
    ...BAD_AT_ANY_LEVEL,
    ...BAD_CREDENTIALS,
    "a missing user token": [{ auth: undefined }, /auth/],
    "a controller for a signal": [{ signal: { abort() {} } }, /signal/],
    "a ctx that is none": [{ ctx: {} }, /ctx/],
    "a handle that is none": [{ resume: { version: 99 } }, /resume|handle/],
    "an option of a client": [{ url }, /url/],
  },
  async ([options, message]) => {
    const client = createClient({ url, fetch: recording(), auth: "service" });
    const body = () => assert.ok(false, "the body ran");
    assert.throws(() => client.open(options), usage(message));
    await assert.rejects(client.session(body, options), usage(message));
    await assert.rejects(client.respond(body, options), usage(message));
  },
);

test("a body must be a function, and respond's must give a Response", async () => {
  const client = createClient({ url, fetch: recording() });
  await assert.rejects(client.session(), usage(/function/));
  await assert.rejects(
    client.respond(() => "text"),
    { kind: "usage", message: /Response/ },
  );
});

const cycle = {};
cycle.self = [cycle];
const withArguments = (value) => (mcp) => mcp.callTool({ name: "echo", arguments: value });
const withOptions = ([options, message]) => [(mcp) => mcp.callTool(ECHO, options), message];
const unreadable = {
  get a() {
    throw new Error("getter broke");
  },
};

table(
  "a bad call rejects, sends nothing, and spoils nothing",
  inBothEras({
    ...Object.fromEntries(Object.entries(BAD_AT_ANY_LEVEL).map(([label, row]) => [label, withOptions(row)])),
    onprogress: withOptions([{ onprogress() {} }, /onprogress/]),
    "options that are a number": withOptions([5000, /options/]),
    "options that cannot be read": withOptions([{ headers: unreadable }, /getter broke|headers/]),
    "a cycle in _meta": withOptions([{ _meta: cycle }, /circular|cycl/i]),
    "a cycle": [withArguments(cycle), /circular|cycl/i],
    "a BigInt": [withArguments({ n: [1n] }), /BigInt/i],
    "a getter that throws": [withArguments(unreadable), /getter broke/],
    "arguments in text": [withArguments('{"n":1}'), /arguments/],
    "arguments in a list": [withArguments([1]), /arguments/],
    "no params": [(mcp) => mcp.callTool(), /name|params/],
    "a name in place of params": [(mcp) => mcp.callTool("echo", { n: 1 }), /./],
    "a name that is no text": [(mcp) => mcp.callTool({ name: 5 }), /name/],
    "no URI": [(mcp) => mcp.readResource({ url: "file:///a" }), /uri/],
    "no method": [(mcp) => mcp.request(), /method/],
    "params in text": [(mcp) => mcp.request("x/y", "text"), /params/],
    "no filter": [(mcp) => mcp.listen().ready, /filter/],
    "no task id": [(mcp) => mcp.getTask({}), /taskId/],
    "input that was never pending": [(mcp) => mcp.answer({}, {}), /pending/],
  }),
  async ([protocol, [call, message]]) => {
    const fetch = recording();
    await createClient({ url, fetch, protocol }).session(async (mcp) => {
      await assert.rejects(call(mcp), usage(message));
      assert.deepEqual(fetch.requests, []);
      if (protocol === MODERN) await callEcho(mcp);
    });
  },
);

table(
  "a token source's unusable token is never sent",
  { nothing: undefined, "a newline": "a\nb", "an object": {} },
  async (token) => {
    const fetch = recording();
    const call = createClient({ url, fetch, auth: () => token }).session(callEcho);
    await assert.rejects(call, { kind: /^(callback|usage)$/, mayHaveRun: false });
    assert.deepEqual(fetch.requests, []);
  },
);

test("an option set to undefined is absent", async () => {
  const fetch = recording();
  const absent = { timeout: undefined, headers: undefined };
  const client = createClient({
    url,
    fetch,
    protocol: MODERN,
    auth: undefined,
    limits: { pages: undefined },
    ...absent,
  });
  await client.session((mcp) => mcp.callTool(ECHO, { signal: undefined, ...absent }), { auth: undefined, ...absent });
  assert.equal(fetch.requests[0].headers.get("authorization"), null);
});

test("text that a header cannot hold stays text", async () => {
  const fetch = recording();
  const name = "a\r\nx-injected: 1";
  await createClient({ url, fetch, protocol: MODERN }).session((mcp) => mcp.callTool({ name }));
  assert.equal(fetch.requests[0].headers.get("mcp-name"), `=?base64?${btoa(name)}?=`);
});

test("changing the arguments after the call does not change what is sent", async () => {
  const fetch = recording();
  const params = { name: "echo", arguments: { n: 1 } };
  await createClient({ url, fetch, protocol: MODERN, auth: async () => "token" }).session((mcp) => {
    const call = mcp.callTool(params);
    params.arguments.n = 2;
    return call;
  });
  assert.deepEqual(fetch.requests[0].message.params.arguments, { n: 1 });
});

test("a null _meta is absent", async () => {
  const fetch = recording();
  await createClient({ url, fetch, protocol: MODERN }).session((mcp) => mcp.callTool({ name: "a", _meta: null }));
  assert.equal(fetch.requests[0].message.params._meta["io.modelcontextprotocol/protocolVersion"], "2026-07-28");
});

table(
  "a revoked proxy is refused",
  { "as the params": (proxy) => proxy, "as the arguments": (proxy) => ({ ...ECHO, arguments: proxy }) },
  async (paramsWith) => {
    const [{ proxy, revoke }, fetch] = [Proxy.revocable({}, {}), recording()];
    revoke();
    const call = createClient({ url, fetch }).session((mcp) => mcp.callTool(paramsWith(proxy)));
    await assert.rejects(call, usage(/cannot be read|not JSON/));
    assert.deepEqual(fetch.requests, []);
  },
);

test("neither toJSON nor a token of the caller's replaces the client's _meta", async () => {
  const fetch = recording();
  const params = { toJSON: () => ({ _meta: { own: 1, progressToken: "theirs" } }) };
  await createClient({ url, fetch, protocol: MODERN }).session((mcp) => mcp.request("vendor/ask", params));
  const { _meta } = fetch.requests[0].message.params;
  assert.deepEqual(
    [_meta.own, _meta.progressToken, _meta["io.modelcontextprotocol/protocolVersion"]],
    [1, undefined, MODERN],
  );
});
