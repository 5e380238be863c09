// What the cache carries from one session to the next.
// These replace the global fetch, since a supplied one keeps private entries in their session.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createClient } from "mayfly-mcp";
import { clientCredentials } from "mayfly-mcp/oauth";
import { MEMORY_URL, memoryFetch, olderFetch, respondWith, resultFor } from "../servers/memory.mjs";
import { isModern, OLDER } from "../support/protocol.mjs";
import { eventually } from "../support/wait.mjs";

const serve = (t, fetch) => t.mock.method(globalThis, "fetch", fetch);
const header = (init, name) => new Headers(init.headers).get(name);
const read = async (mcp) => (await mcp.readResource({ uri: "cart://mine" })).contents[0];

test("a resource read in an older server's session stays in that session", async (t) => {
  const cart = (message, init) => resultFor(message, { contents: [header(init, "mcp-session-id")] });
  serve(
    t,
    olderFetch((message, init) => message.method === "resources/read" && !isModern(message) && cart(message, init)),
  );
  const client = createClient({ url: MEMORY_URL, cacheTtl: 60_000, auth: "service" });
  assert.deepEqual([await client.session(read), await client.session(read)], ["session-1", "session-2"]);
});

test("a private list belongs to the token that fetched it, though another call has replaced that token", async (t) => {
  const reply = async (message, init) => {
    const authorization = header(init, "authorization");
    if (message.method === "tools/call")
      return authorization === "Bearer old" ? respondWith(401) : resultFor(message, {});
    await eventually(() => fetch.sent("tools/call").length === 2);
    return resultFor(message, { ttlMs: 60_000, tools: [{ name: authorization }] });
  };
  const fetch = memoryFetch(reply);
  serve(t, fetch);
  const client = createClient({ url: MEMORY_URL });
  const auth = ({ rejected }) => (rejected ? "new" : "old");
  await client.session((mcp) => Promise.all([mcp.listTools(), mcp.callTool({ name: "a" })]), { auth });
  const { tools } = await client.session((mcp) => mcp.listTools(), { auth: () => "new" });
  assert.equal(tools[0].name, "Bearer new");
});

test("a cached list still says which tool must run as a task", async (t) => {
  const results = {
    "tools/list": () => ({ tools: [{ name: "slow", execution: { taskSupport: "required" } }] }),
    "tools/call": ({ task }) => (task ? { task: { taskId: "1", status: "completed" } } : { content: ["refused"] }),
    "tasks/result": () => ({ content: ["done"] }),
  };
  const reply = (message) => results[message.method] && resultFor(message, results[message.method](message.params));
  serve(t, olderFetch(reply, { tasks: { requests: { tools: { call: {} } } } }));
  const client = createClient({ url: MEMORY_URL, cacheTtl: 60_000, protocol: OLDER });
  const run = () => client.session((mcp) => mcp.listTools().then(() => mcp.callTool({ name: "slow" })));
  assert.deepEqual([(await run()).content, (await run()).content], [["done"], ["done"]]);
});

test("sessions under one OAuth token share private entries", async (t) => {
  const issuer = "https://issuer.invalid";
  const documents = {
    "/.well-known/oauth-protected-resource/mcp": { resource: MEMORY_URL, authorization_servers: [issuer] },
    "/.well-known/oauth-authorization-server": { issuer, token_endpoint: `${issuer}/token` },
    "/token": { access_token: "granted", token_type: "Bearer" },
  };
  const fetch = async (address) => Response.json(documents[new URL(address).pathname]);
  let reads = 0;
  serve(
    t,
    memoryFetch((message, init) =>
      header(init, "authorization") ? resultFor(message, { ttlMs: 60_000, contents: [++reads] }) : respondWith(401),
    ),
  );
  const client = createClient({
    url: MEMORY_URL,
    auth: clientCredentials({ issuer, client: { id: "a", secret: "b" }, fetch }),
  });
  assert.deepEqual([await client.session(read), await client.session(read)], [1, 1]);
});
