// We check what we use, and pass the rest through untouched.

import { RESPONSE, serverRequest } from "../../servers/fault-script.mjs";
import { assertRan, callEcho, ECHO, listTools, RAN } from "../../support/calls.mjs";
import { assert } from "../../support/portable.mjs";
import { FORM, MODERN, OLDER } from "../../support/protocol.mjs";
import { inBothEras, table } from "../../support/table.mjs";
import { scenario, withServer } from "./scenario.mjs";

const tool = (name) => ({ name, inputSchema: { type: "object" } });
const names = ({ tools }) => tools.map(({ name }) => name);
const answering = (on, result, revision = MODERN) => ({ revision, rules: [{ on, result }] });
const ranWith = (members) => `{${members},"result":{"resultType":"complete","content":${JSON.stringify(RAN)}}}`;

table(
  "a harmless slip in the envelope gives the result",
  {
    "the id as a string": ranWith('"jsonrpc":"2.0","id":"$ID"'),
    "the id as a fraction": ranWith('"jsonrpc":"2.0","id":$ID.0'),
    "a null error": ranWith('"jsonrpc":"2.0","id":$ID,"error":null'),
    "a null method": ranWith('"jsonrpc":"2.0","id":$ID,"method":null'),
    "unknown members": ranWith('"jsonrpc":"2.0","id":$ID,"trace":{"id":9}'),
    "escaped names": ranWith('"jsonrpc":"2.0","\\u0069d":$ID'),
  },
  (body) => withServer({ rules: [{ on: "tools/call", body }] }, (server) => server.session(callEcho).then(assertRan)),
);

scenario(
  "an error beside a null result is the error",
  { rules: [{ on: "tools/call", body: '{"jsonrpc":"2.0","id":$ID,"result":null,"error":{"code":5,"message":"no"}}' }] },
  (server) => assert.rejects(server.session(callEcho), { kind: "rpc", code: 5 }),
);

table("null in an optional protocol field is absent, and null in user data stays", inBothEras(), ([revision]) => {
  const nulls = { resultType: null, _meta: null, ttlMs: null, cacheScope: null };
  const tools = [{ ...tool("a"), outputSchema: null, annotations: null, description: null }];
  const rules = [
    { on: "tools/list", result: { ...nulls, tools, nextCursor: null } },
    { on: "tools/call", result: { ...nulls, content: null, isError: null, structuredContent: { kept: null } } },
  ];
  const body = async (mcp) => {
    assert.deepEqual(names(await listTools(mcp)), ["a"]);
    const { content, structuredContent, isError } = await mcp.callTool({ name: "a" });
    assert.deepEqual([content, structuredContent, Boolean(isError)], [[], { kept: null }, false]);
  };
  const validator = () => "there is no schema to check";
  return withServer({ revision, rules }, (server) => server.session(body, { protocol: revision, validator }));
});

scenario(
  "nulls in the answer to initialize are absent",
  answering("initialize", { protocolVersion: OLDER, capabilities: null, serverInfo: null, instructions: null }, OLDER),
  async (server) => {
    const { capabilities, serverInfo, instructions } = await server.session((mcp) => mcp.discover());
    assert.deepEqual([capabilities, serverInfo, instructions], [{}, undefined, undefined]);
  },
);

const HOLOGRAM = { type: "hologram", depth: 3 };
table(
  "what we do not know is passed on",
  {
    "a content type": ["tools/call", callEcho, { content: [HOLOGRAM], extra: [1] }, {}],
    "a role": [
      "prompts/get",
      (mcp) => mcp.getPrompt({ name: "p" }),
      { messages: [{ role: "narrator", content: HOLOGRAM }] },
      {},
    ],
    "structuredContent alone": ["tools/call", callEcho, { structuredContent: 0 }, { content: [] }],
    "a null structuredContent": ["tools/call", callEcho, { content: [], structuredContent: null }, {}],
  },
  ([method, call, result, defaults]) =>
    withServer(answering(method, { resultType: "complete", ...result }), async (server) => {
      const received = await server.session(call);
      for (const [key, value] of Object.entries({ ...result, ...defaults })) assert.deepEqual(received[key], value);
    }),
);

table(
  "what we do use is checked",
  {
    "an unknown resultType": ["tools/call", callEcho, { resultType: "later", content: [] }],
    "input_required on a list": ["tools/list", listTools, { resultType: "input_required", requestState: "s" }],
    "tools that are no list": ["tools/list", listTools, { resultType: "complete", tools: { a: 1 } }],
    "a task with no id": ["tools/call", callEcho, { resultType: "task", status: "working" }],
  },
  ([method, call, result]) =>
    withServer(answering(method, result), (server) => assert.rejects(server.session(call), { kind: "protocol" })),
);

table(
  "with no hints a list is stale and private",
  {
    "no ttlMs": [{ cacheScope: "public" }, 3],
    "a bad ttlMs": [{ ttlMs: -1 }, 3],
    "no cacheScope": [{ ttlMs: 60_000 }, 2],
  },
  ([hints, requests]) =>
    withServer({ hints }, async (server) => {
      const client = server.client();
      for (const auth of ["ann", "ann", "bob"]) await client.session(listTools, { auth });
      assert.equal((await server.record()).sent("tools/list").length, requests);
    }),
);

const ODD_TOOLS = [
  { name: "none" },
  { name: "true", inputSchema: true },
  { name: "text", inputSchema: "object" },
  { name: "properties", inputSchema: { type: "object", properties: [null, 3] } },
  { name: "null property", inputSchema: { type: "object", properties: { a: null } } },
  { ...tool("broken"), outputSchema: { $ref: "#/nowhere" } },
  { ...tool("echo"), outputSchema: { type: "object" } },
];
table("a tool with an odd schema spoils no other", inBothEras(), ([revision]) =>
  withServer(answering("tools/list", { tools: ODD_TOOLS }, revision), (server) => {
    const body = async (mcp) => {
      assert.deepEqual((await listTools(mcp)).tools, ODD_TOOLS);
      for (const name of ["echo", "none", "properties", "null property"])
        assertRan(await mcp.callTool({ ...ECHO, name }));
      await assert.rejects(mcp.callTool({ name: "broken" }), { kind: "validation" });
    };
    const validator = (schema) => (schema.includes("nowhere") ? "unresolved reference" : undefined);
    return server.session(body, { protocol: revision, validator });
  }),
);

table(
  "a server's own request is told apart by its method, and answered",
  {
    "a ping under our id": [serverRequest("$ID", "ping"), { result: {} }],
    "a ping under id 0": [serverRequest(0, "ping"), { id: 0, result: {} }],
    "a ping under a string id": [serverRequest('"7"', "ping"), { id: "7", result: {} }],
    "an unknown method": [serverRequest(5, "x/unknown"), { id: 5, code: -32601 }],
    "a capability that we did not declare": [serverRequest(5, "elicitation/create", FORM), { id: 5, code: -32601 }],
  },
  ([sse, expected]) =>
    withServer({ revision: OLDER, rules: [{ on: "tools/call", modern: false, sse, end: "hang" }] }, async (server) => {
      const call = server.session(callEcho);
      const { message, headers } = (await server.until(({ trail }) => trail.includes("answer"))).sent("answer")[0];
      await server.change({ to: "tools/call", push: RESPONSE, end: "end" });
      assertRan(await call);
      assert.ok(headers["mcp-session-id"]);
      const answer = { ...message, code: message.error?.code };
      for (const key in expected) assert.deepEqual(answer[key], expected[key]);
    }),
);

const AWKWARD_JSON = {
  "lone surrogates": '{"\\udc00":"\\ud800 x \\udfff"}',
  controls: '{"text":"\\u0000\\u001f\\n\u2028\u007f😀"}',
  "a __proto__ key": '{"__proto__":{"polluted":true},"constructor":1}',
  "repeated keys": '{"a":1,"a":2}',
  numbers: '{"n":[9007199254740993,1e21,1e-7,0.1,123456789012345678901234567890]}',
  "deep nesting": `{"deep":${"[".repeat(500)}${"]".repeat(500)}}`,
  "an envelope inside": '{"id":1,"method":"ping","error":{"code":1},"result":{},"_meta":null}',
};
table("any JSON passes in both directions as JSON.parse gives it", inBothEras(AWKWARD_JSON), ([revision, json]) => {
  const response = `{"jsonrpc":"2.0","id":$ID,"result":{"resultType":"complete","structuredContent":${json}}}`;
  const reply = revision === MODERN ? { body: response } : { sse: `data: ${response}\n\n` };
  return withServer({ revision, rules: [{ on: "tools/call", run: true, ...reply }] }, async (server) => {
    const expected = JSON.stringify(JSON.parse(json));
    const call = (mcp) => mcp.callTool({ name: "echo", arguments: JSON.parse(json) });
    assert.equal(JSON.stringify((await server.session(call, { protocol: revision })).structuredContent), expected);
    assert.equal(JSON.stringify((await server.record()).runs[0]), expected);
    assert.equal({}.polluted, undefined);
  });
});

/** Rules that serve these `[tool names, nextCursor]` pages in order, and the last one for ever. */
const paged = (pages) =>
  pages.map(([tools, nextCursor], index) => ({
    on: "tools/list",
    times: index < pages.length - 1 ? 1 : undefined,
    result: { resultType: "complete", tools: [...tools].map(tool), nextCursor },
  }));

// prettier-ignore
const PAGINGS = {
  "an empty cursor": [["a", ""], ["b"]],
  "empty pages": [["", "1"], ["", "2"], ["ab"]],
  "a cursor that is no well-formed text": [["a", "\ud800\n"], ["b"]],
  "one cursor for pages that differ": [["a", "next"], ["b", "next"], ["c"]],
  "pages that overlap": [["ab", "1"], ["bc"]],
  "a page that points at itself": [["a", "1"], ["b", "1"]],
  "a server that ignores the cursor": [["ab", ""]],
  "a longer circle": [["a", "1"], ["b", "2"], ["c", "0"], ["a", "1"], ["b", "2"], ["c", "0"]],
};
table("every page is followed, and no tool is listed twice", PAGINGS, (pages) =>
  withServer({ rules: paged(pages) }, async (server) => {
    const list = await server.session(listTools);
    assert.deepEqual(names(list), [...new Set(pages.flatMap(([tools]) => [...tools]))]);
    assert.equal(list.nextCursor, undefined);
    assert.equal((await server.record()).sent("tools/list")[1].message.params.cursor, pages[0][1]);
  }),
);

scenario(
  "a failed page fails the list, and no part of it is kept",
  { personal: 3, hints: { ttlMs: 60_000 }, rules: [{ on: "tools/list", has: '"cursor":"2"', times: 1, status: 418 }] },
  (server) =>
    server.session(
      async (mcp) => {
        await assert.rejects(listTools(mcp), { kind: "http", status: 418 });
        assert.deepEqual(names(await listTools(mcp)), ["ann_0", "ann_1", "ann_2"]);
      },
      { auth: "ann" },
    ),
);
