// All the framing that the standards allow, harmless slips, and bodies that we do not need.

import { RESPONSE } from "../../servers/fault-script.mjs";
import { assertRan, callEcho, ECHO, listTools } from "../../support/calls.mjs";
import { assert } from "../../support/portable.mjs";
import { OLDER } from "../../support/protocol.mjs";
import { table } from "../../support/table.mjs";
import { scenario, withServer } from "./scenario.mjs";

const BOM = { bytes: [0xef, 0xbb, 0xbf] };
const before = (first) => ({ sse: [first, RESPONSE], end: "hang" });
const WRONG = '{"jsonrpc":"2.0","id":$ID,"result":{"content":[]}}';

table(
  "any legal framing, and any harmless slip, gives the result",
  {
    CRLF: { sse: "event: message\r\ndata: $R\r\n\r\n" },
    CR: { sse: "event: message\rdata: $R\r\r" },
    "mixed line ends": { sse: "id: 1\revent: message\r\ndata: $R\n\r" },
    "no space after the colon": { sse: "event:message\ndata:$R\n\n" },
    "the type after the data": { sse: "data: $R\nevent: message\n\n" },
    "an empty type": { sse: "event:\ndata: $R\n\n" },
    "several data lines": { sse: "data\ndata: $R\ndata:\n\n" },
    "a comment inside the event": { sse: "data: $R\n: note\n\n" },
    "unknown and bad fields": { sse: "colour: red\nretry: soon\nData: x\ndata: $R\n\n" },
    "a byte order mark": { sse: [BOM, RESPONSE] },
    "one byte at a time": { sse: [{ drip: "\ufeff: é€😀\r\nevent: message\r\ndata: $R\r\n\r\n" }] },
    "a priming event": before("id: 1\ndata:\n\n"),
    "a comment": before(": ping\n\n"),
    "blank lines": before("\n\n\r\n"),
    "a keepalive event": before("event: keepalive\ndata: {}\n\n"),
    "a response under another event type": before(`event: echo\ndata: ${WRONG}\n\n`),
    "JSON that is not JSON-RPC": before('data: {"status":"working"}\n\ndata: 7\n\ndata: null\n\ndata: []\n\n'),
    "text that is not JSON": before("data: ping\n\n"),
    "bytes that are not UTF-8, in a comment": before({ bytes: [0x3a, 0xff, 0xc3, 0x0a] }),
    "an unknown notification": before('data: {"jsonrpc":"2.0","method":"notifications/new"}\n\n'),
    "progress with no params": before('data: {"jsonrpc":"2.0","method":"notifications/progress"}\n\n'),
    "Application/JSON; Charset=UTF-8": { type: "Application/JSON; Charset=UTF-8", body: "$R" },
    "Text/Event-Stream ;charset": { type: 'Text/Event-Stream ;charset="utf-8"', sse: RESPONSE },
    "JSON in white space": { body: "\r\n \t$R\n\n" },
    "JSON after a byte order mark": { body: [BOM, "$R"] },
    "JSON one byte at a time": { body: { drip: "$R" } },
    "a result on a 201": { status: 201, body: "$R" },
  },
  (fault) =>
    withServer({ rules: [{ on: "tools/call", ...fault }] }, async (server) => {
      assertRan(await server.session((mcp) => mcp.callTool(ECHO, { onProgress() {} })));
      await server.untilIdle();
    }),
);

scenario("we send bare application/json, and accept both reply types", { revision: OLDER }, async (server) => {
  await server.session(callEcho, { headers: { "content-type": "text/plain", accept: "text/html" } });
  const posts = (await server.record()).requests.filter(({ message }) => message);
  assert.ok(posts.length >= 3);
  for (const { headers } of posts) {
    assert.equal(headers["content-type"], "application/json");
    assert.deepEqual(headers.accept.split(/, */).sort(), ["application/json", "text/event-stream"]);
  }
});

table(
  "any 2xx accepts a notification, and its body is released",
  {
    "200 with JSON": { body: '{"jsonrpc":"2.0","id":null,"result":{}}' },
    "200 with text": { type: "text/plain", body: "OK" },
    "200 with broken JSON": { body: "{" },
    204: { status: 204, type: "" },
    "a stream left open": { sse: ": hello\n\n", end: "hang" },
    "an endless body": { status: 202, body: { repeat: "x" } },
  },
  (fault) =>
    withServer({ revision: OLDER, rules: [{ on: "notifications/initialized", ...fault }] }, (server) =>
      server.session(async (mcp) => {
        assertRan(await callEcho(mcp));
        await server.until(({ open }) => open.length === 0);
      }),
    ),
);

const endless = { type: "text/plain", body: { repeat: "unwanted " }, times: 1 };
table(
  "a body that we do not need is released on every path",
  {
    "a 401 before a refresh": { on: "tools/list", modern: false, status: 401 },
    "a 503 before a retry": { on: "tools/list", modern: false, status: 503 },
    "a 404 before a new session": { on: "tools/list", modern: false, status: 404 },
    "a 400 before the fallback": { modern: true, status: 400 },
    "a 405 to the GET stream": { on: "GET", status: 405 },
    "the answer to DELETE": { on: "DELETE" },
  },
  (fault) =>
    withServer({ revision: OLDER, rules: [{ ...endless, ...fault }] }, async (server) => {
      let tokens = 0;
      const options = { auth: () => `token-${tokens++}`, onElicit: () => ({ action: "decline" }) };
      // A refusal that cannot be read to its end may be reported as it stands.
      const mayStand = ({ status }) => status === fault.status && [400, 404].includes(status);
      await server.session(listTools, options).catch((error) => assert.ok(mayStand(error), error.message));
      await server.until(({ open, requests }) => open.length === 0 && requests.some(({ written }) => written > 10_000));
    }),
);
