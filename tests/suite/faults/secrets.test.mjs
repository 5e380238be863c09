// No token, session id or URL secret appears in any error, diagnostic or store key, even when a server echoes it.

import { createClient } from "mayfly-mcp";
import { refusedUrl } from "../../servers/fault-control.mjs";
import { rpcError } from "../../servers/fault-script.mjs";
import { memoryFetch, olderFetch, respondWith, resultFor } from "../../servers/memory.mjs";
import { callEcho, ECHO, listTools } from "../../support/calls.mjs";
import { recordDiagnostics } from "../../support/diagnostics.mjs";
import { modernClient, olderClient } from "../../support/memory-client.mjs";
import { assert, servers, test } from "../../support/portable.mjs";
import { MODERN, OLDER } from "../../support/protocol.mjs";
import { table } from "../../support/table.mjs";
import { scenario, withServer } from "./scenario.mjs";

const TOKEN = "SECRET.token/with+marks=";
const QUERY = "?api_key=SECRET-in-query&x=1";
const CREDENTIALS = { auth: TOKEN, headers: { "x-api-key": "SECRET-in-header" } };
const ECHOED = "got $AUTH in $SESSION at $URL with SECRET-in-header";

/** Every string that a logger could reach from `value`. */
function reachable(value, seen = new Set()) {
  if (typeof value !== "object" || !value) return String(value);
  if (seen.has(value)) return "";
  seen.add(value);
  const keys = [...Object.getOwnPropertyNames(value), "message", "stack"];
  return keys.map((key) => `${key} ${reachable(value[key], seen)}`).join("\n");
}

function assertClean(...values) {
  const [leak] = /.*(SECRET|session-[0-9a-f]{8}).*/.exec(reachable([values, JSON.stringify(values)])) ?? [];
  assert.equal(leak?.slice(-300), undefined);
}

table(
  "what a server echoes is scrubbed",
  {
    "a page": { status: 500, type: "text/html", body: ECHOED },
    "a page on a 200": { type: "text/html", body: ECHOED },
    "a content type": { type: 'text/plain; note="$SESSION"', body: "" },
    "the token alone": { status: 500, type: "text/plain", body: `bad token ${TOKEN}` },
    "the token, URL-encoded": { status: 500, type: "text/plain", body: encodeURIComponent(TOKEN) },
    "the token with JSON's escapes": { status: 500, body: `{"token":"${TOKEN.replace("/", "\\/")}"}` },
    "a query value alone": { status: 500, type: "text/plain", body: "bad key SECRET-in-query" },
    "tokens across the excerpt's end": { status: 500, type: "text/plain", body: { repeat: TOKEN, times: 9000 } },
    "an error's message": { body: rpcError("$ID", 1, ECHOED) },
    "an error's data": { body: rpcError("$ID", 1, "no", { deep: [{ $SESSION: ECHOED }] }) },
    "an error in a stream": { sse: `data: ${rpcError("$ID", 1, ECHOED, ECHOED)}\n\n` },
    "a challenge": {
      status: 401,
      headers: { "www-authenticate": `Bearer error_description="${ECHOED}"` },
      body: ECHOED,
    },
    "a lost session": { status: 404, body: rpcError("null", -32001, ECHOED) },
    "a redirect": { status: 302, headers: { location: "/login?next=$URL&ticket=SECRET-of-theirs" } },
    "a result type": { body: '{"jsonrpc":"2.0","id":$ID,"result":{"resultType":"$SESSION"}}' },
    "a cut": { sse: ECHOED, end: "cut" },
    "a cut before the headers": { end: "cut" },
  },
  (fault) =>
    withServer({ revision: OLDER, rules: [{ on: "tools/list", ...fault }] }, async (server) => {
      const { events, onDiagnostic } = recordDiagnostics();
      const client = createClient({
        url: server.url + QUERY,
        protocol: OLDER,
        retries: 1,
        onDiagnostic,
        ...CREDENTIALS,
      });
      const error = await assert.rejects(client.session(listTools), { name: "McpError" });
      assert.ok(events.length > 0);
      assertClean(error, events);
    }),
);

scenario(
  "a token that was replaced, and a call's own header, are scrubbed too",
  {
    tokens: [],
    rules: [{ has: "SECRET-second", status: 500, type: "text/plain", body: "SECRET-first SECRET-second SECRET-own" }],
  },
  async (server) => {
    const auth = ({ rejected }) => (rejected ? "SECRET-second" : "SECRET-first");
    const call = (mcp) => mcp.callTool({ name: "echo" }, { headers: { "x-api-key": "SECRET-own" } });
    assertClean(await assert.rejects(server.session(call, { auth, protocol: MODERN }), { status: 500 }));
  },
);

test("a runtime's own error does not give the URL away", async () => {
  const url = `${await refusedUrl(servers.fault)}/SECRET-in-path-0123456789${QUERY}`;
  assertClean(await assert.rejects(createClient({ url, ...CREDENTIALS }).session(callEcho), { kind: "network" }));
});

const url = `https://memory.invalid/mcp${QUERY}`;
const failingWith = (make) => ({ fetch: (...request) => Promise.reject(make(...request)) });
table(
  "a cause that holds a secret is a scrubbed copy",
  {
    "in its message": failingWith((url) => new TypeError(`cannot fetch ${url}`)),
    "in its own cause": failingWith((url) => new Error("outer", { cause: new Error(url) })),
    "in a property": failingWith((_, { headers }) =>
      Object.assign(new Error("no"), { sent: [...new Headers(headers)] }),
    ),
    "in an AggregateError": failingWith((url) => new AggregateError([new Error(url)], "all failed")),
    "as text": failingWith((url) => url),
    "from a token source": {
      fetch: () => new Response(null, { status: 401 }),
      auth: ({ rejected }) => (rejected ? Promise.reject(new Error(`cannot refresh ${rejected}`)) : TOKEN),
    },
  },
  async (options) => {
    const error = await assert.rejects(createClient({ url, ...CREDENTIALS, ...options }).session(callEcho));
    assert.notEqual(error.cause, undefined);
    assertClean(error);
  },
);

table(
  "a usage error does not repeat the secret that it refuses",
  {
    "a header": { headers: { "x-api-key": "SECRET\nkey" } },
    "a token": { auth: "SECRET\ntoken" },
    "a token source's token": { auth: () => "SECRET\ntoken" },
    "a URL of another scheme": { url: `ftp://memory.invalid/${QUERY}` },
    "a URL that does not parse": { url: `https://[/${QUERY}` },
    "a URL with a password": { url: "https://user:SECRET@memory.invalid/" },
  },
  async (options) => {
    const call = async () =>
      createClient({ url, ...failingWith((url) => new Error(url)), ...options }).session(callEcho);
    assertClean(await assert.rejects(call(), { name: "McpError", kind: /^(usage|callback)$/ }));
  },
);

scenario(
  "short values that are no secret do not garble a message",
  { rules: [{ status: 500, body: "error 1 in version 1" }] },
  async (server) => {
    const client = createClient({ url: `${server.url}?v=1`, headers: { "x-tenant": "e" }, retries: 0 });
    await assert.rejects(client.session(callEcho), { body: "error 1 in version 1" });
  },
);

scenario("a store's keys and values, and a handle, hold no credential", { revision: OLDER }, async (server) => {
  const stored = [];
  const cacheStore = { get: (key) => void stored.push(key), put: (...entry) => stored.push(entry), delete() {} };
  const client = createClient({ url: server.url + QUERY, cacheStore, cacheTtl: 60_000, ...CREDENTIALS });
  const handle = await client.session((mcp) => listTools(mcp).then(() => mcp.detach()));
  assert.ok(stored.some(Array.isArray));
  assertClean(stored);
  assert.ok(!JSON.stringify(handle).includes("SECRET"));
});

table(
  "an HTTP+SSE endpoint's session id is scrubbed",
  { "in its query": "?sessionId=SECRET-0123456789", "in its path": "/SECRET-0123456789" },
  (suffix) => {
    const rules = [
      { on: "GET", sse: `event: endpoint\ndata: $PATH/messages${suffix}\n\n`, end: "hang" },
      { status: 500, type: "text/plain", body: "Cannot POST $URL" },
    ];
    return withServer({ rules }, async (server) =>
      assertClean(await assert.rejects(server.session(callEcho, { transport: "sse" }), { status: 500 })),
    );
  },
);

scenario(
  "a resumed session's id is scrubbed",
  { revision: OLDER, rules: [{ on: "tools/call", status: 404, type: "text/plain", body: "No session $SESSION" }] },
  async (server) => {
    const resume = await server.session((mcp) => listTools(mcp).then(() => mcp.detach()));
    assertClean(await assert.rejects(server.client().session(callEcho, { resume }), { status: 404 }));
  },
);

scenario(
  "what a provider signs with is scrubbed",
  { rules: [{ status: 500, type: "text/plain", body: "Bad signature $AUTH" }] },
  async (server) => {
    const auth = { token: async () => "token", sign: async () => ({ authorization: "Signed SECRET-0123456789" }) };
    assertClean(await assert.rejects(server.session(callEcho, { auth, retries: 0 }), { status: 500 }));
  },
);

test("a token is found in an error however its punctuation is escaped", async () => {
  const fetch = memoryFetch(() => respondWith(500, "abc\\u002Bdef\\/x abc%2bdef%2Fx"));
  await assert.rejects(modernClient(fetch, { auth: "abc+def/x" }).session(callEcho), {
    body: "[redacted] [redacted]",
  });
});

test("a token that one call lent to the session stays out of another's error", () => {
  const fetch = olderFetch((message, init) =>
    init.method === "GET"
      ? respondWith(403, `Not for ${init.headers.authorization}`)
      : message.method === "tools/call" && resultFor(message, {}),
  );
  return olderClient(fetch).session(async (mcp) => {
    await mcp.callTool(ECHO, { headers: { authorization: `Bearer ${TOKEN}` } });
    const error = await assert.rejects(mcp.listen({ toolsListChanged: true }).ready, { message: /Not for/ });
    assert.ok(!JSON.stringify(error).includes("SECRET"));
  });
});
