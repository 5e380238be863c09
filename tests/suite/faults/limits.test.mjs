// Each limit sits above real use, and passing one is a `limit` error that names its option.

import { progress, RESPONSE } from "../../servers/fault-script.mjs";
import { chunked, encode, memoryFetch, resultFor } from "../../servers/memory.mjs";
import { assertRan, callEcho, listTools } from "../../support/calls.mjs";
import { modernClient } from "../../support/memory-client.mjs";
import { assert, test } from "../../support/portable.mjs";
import { table } from "../../support/table.mjs";
import { scenario, withServer } from "./scenario.mjs";

const MIB = 1024 * 1024;
const HEAD = '{"jsonrpc":"2.0","id":$ID,"result":{"resultType":"complete","content":[{"type":"text","text":"';
const TAIL = '"}]}}';
const inBody = (...text) => ({ body: [HEAD, ...text, TAIL] });
const inEvent = (...text) => ({ sse: ["data: ", HEAD, ...text, TAIL, "\n\n"] });
const onCall = (fault) => ({ rules: [{ on: "tools/call", times: 1, ...fault }] });
const OVER_THE_CAP = { kind: "limit", message: /messageBytes/, mayHaveRun: true };
const inMemory = (reply, options) => modernClient(memoryFetch(reply), options);

scenario("a 6 MB event passes", onCall(inEvent({ repeat: "aé€", times: MIB })), async (server) => {
  assert.ok((await server.session(callEcho)).content[0].text === "aé€".repeat(MIB));
});

scenario("by default an endless event is stopped, past 16 MiB", onCall(inEvent({ repeat: "x" })), async (server) => {
  await assert.rejects(server.session(callEcho), OVER_THE_CAP);
  assert.ok((await server.untilIdle()).sent("tools/call")[0].written > 16 * MIB);
});

table(
  "no message passes the cap, and the session goes on",
  {
    "an endless body": inBody({ repeat: "x" }),
    "an endless event": inEvent({ repeat: "x" }),
    "endless data lines": { sse: { repeat: "data: x\n" } },
    "endless empty data lines": { sse: { repeat: "data\n" } },
    "endless white space": { body: { repeat: " " } },
    "a body just over": inBody({ repeat: "x", times: 10_000 }),
    "an event just over": inEvent({ repeat: "x", times: 10_000 }),
    "bytes, not characters": inEvent({ repeat: "€", times: 4000 }),
    "a notification before the result": {
      sse: ['data: {"method":"', { repeat: "x", times: 20_000 }, '"}\n\n', RESPONSE],
    },
  },
  (fault) =>
    withServer(onCall(fault), (server) =>
      server.session(
        async (mcp) => {
          await assert.rejects(callEcho(mcp), OVER_THE_CAP);
          assertRan(await callEcho(mcp));
          await server.untilIdle();
        },
        { limits: { messageBytes: 10_000 } },
      ),
    ),
);

table(
  "the cap is for each message, not for the stream",
  {
    "a body just under": inBody({ repeat: "x", times: 9800 }),
    "an event just under": inEvent({ repeat: "x", times: 9800 }),
    "many events": { sse: [{ repeat: progress("$N"), times: 1000 }, RESPONSE] },
    "many comments": { sse: [{ repeat: ": alive\n", times: 5000 }, RESPONSE] },
  },
  (fault) =>
    withServer(onCall(fault), async (server) => {
      assert.equal((await server.session(callEcho, { limits: { messageBytes: 10_000 } })).content.length, 1);
    }),
);

test("a message of exactly the cap passes, and one more byte does not", async () => {
  const sized = (bytes) => (message) => {
    const head = HEAD.replace("$ID", JSON.stringify(message.id));
    return chunked([encode(head.padEnd(bytes - TAIL.length, "x") + TAIL)], "application/json");
  };
  const limits = { messageBytes: 1000 };
  await inMemory(sized(1000), { limits }).session(callEcho);
  await assert.rejects(inMemory(sized(1001), { limits }).session(callEcho), OVER_THE_CAP);
});

table("messages that together pass the buffer budget all arrive", { bodies: inBody, events: inEvent }, (form) =>
  withServer({ rules: [{ on: "tools/call", ...form({ repeat: "x", times: 400_000 }) }] }, async (server) => {
    const client = server.client({ limits: { bufferedBytes: 500_000 } });
    const results = await Promise.all(Array.from({ length: 5 }, () => client.session(callEcho)));
    for (const { content } of results) assert.equal(content[0].text.length, 400_000);
  }),
);

table(
  "JSON that would parse to many times its size is a limit, and a large table is not",
  {
    "two million empty objects": [`[${"{},".repeat(2_000_000)}0]`, false],
    "two million empty arrays": [`[${"[],".repeat(2_000_000)}0]`, false],
    "a hundred thousand rows": [`[${'{"id":1,"tags":["a"]},'.repeat(100_000)}0]`, true],
    "as many rows written as text": [JSON.stringify('{"id":1,"tags":["a"]},'.repeat(100_000)), true],
  },
  async ([json, passes]) => {
    const body = (id) => `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":{"structuredContent":${json}}}`;
    const call = inMemory(({ id }) => chunked([encode(body(id))], "application/json")).session(callEcho);
    await (passes ? call : assert.rejects(call, OVER_THE_CAP));
  },
);

/** A list of `pages` pages, each with one tool whose description has `size` characters. */
const pagesOf = (pages, size) => (message) => {
  const page = Number(message.params.cursor ?? 0) + 1;
  const tools = [{ name: `tool${page}`, description: "x".repeat(size), inputSchema: { type: "object" } }];
  return resultFor(message, { tools, nextCursor: page < pages ? String(page) : undefined });
};

table(
  "a list is bounded in pages and in bytes",
  {
    "1,000 pages": [pagesOf(1000, 0), {}, 1000],
    "1,001 pages": [pagesOf(1001, 0), {}, /pages/],
    "a lower page limit": [pagesOf(4, 0), { pages: 3 }, /pages/],
    "endless empty pages": [
      (message) => resultFor(message, { tools: [], nextCursor: `${message.id}` }),
      { pages: 20 },
      /pages/,
    ],
    "17 MiB": [pagesOf(17, MIB), {}, /listBytes/],
    "under a lower size limit": [pagesOf(3, 1000), { listBytes: 4000 }, 3],
    "over it": [pagesOf(4, 1000), { listBytes: 4000 }, /listBytes/],
    "over it in one page": [pagesOf(1, 5000), { listBytes: 4000 }, /listBytes/],
  },
  async ([reply, limits, expected]) => {
    const listing = inMemory(reply, { limits }).session(listTools);
    if (expected instanceof RegExp) await assert.rejects(listing, { kind: "limit", message: expected });
    else assert.equal((await listing).tools.length, expected);
  },
);

test("a server that asks for input for ever meets the round limit", async () => {
  const inputRequests = { roots: { method: "roots/list" } };
  const client = inMemory((message) => resultFor(message, { resultType: "input_required", inputRequests }));
  let rounds = 0;
  const onRoots = () => (rounds++, { roots: [] });
  await assert.rejects(client.session(callEcho, { onRoots }), { kind: "limit", message: /inputRounds/ });
  assert.equal(rounds, 32);
});

table(
  "nesting of any depth is no crash",
  {
    "in a result": [callEcho, (deep) => `"result":{"resultType":"complete","structuredContent":${deep}}`],
    "in an error's data": [
      callEcho,
      (deep) => `"error":{"code":1,"message":"deep","data":${deep}}`,
      /^(rpc|limit|protocol)$/,
    ],
    "in a schema": [
      listTools,
      (deep) => `"result":{"resultType":"complete","ttlMs":1000,"tools":[{"name":"a","inputSchema":${deep}}]}`,
    ],
  },
  async ([call, member, expected = /^(result|limit|protocol)$/]) => {
    const deep = `${'{"properties":{"a":'.repeat(20_000)}{}${"}}".repeat(20_000)}`;
    const reply = ({ id }) =>
      chunked([encode(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},${member(deep)}}`)], "application/json");
    const calling = inMemory(reply, { auth: "a-long-enough-token" }).session(call);
    assert.match(
      await calling.then(
        () => "result",
        ({ kind }) => kind,
      ),
      expected,
    );
  },
);

table(
  "state too deep to send back never fails the instance",
  {
    "a cursor": [listTools, '"tools":[],"nextCursor"'],
    "a requestState": [callEcho, '"resultType":"input_required","requestState"'],
  },
  async ([call, members]) => {
    const deep = "[".repeat(100_000) + "]".repeat(100_000);
    let asked = 0;
    const client = inMemory((message) =>
      asked++
        ? resultFor(message, { tools: [] })
        : chunked([encode(`{"jsonrpc":"2.0","id":${message.id},"result":{${members}:${deep}}}`)], "application/json"),
    );
    // An engine may well write it, or may not even read it.
    const kind = await client.session(call).then(
      () => "none",
      (error) => error.kind,
    );
    assert.match(kind, /^(protocol|none)$/);
  },
);
