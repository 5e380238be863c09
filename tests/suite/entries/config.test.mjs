// `mayfly-mcp/config`: the files that editors write, and what is said about a bad one.

import { createHub } from "mayfly-mcp";
import { readServers } from "mayfly-mcp/config";
import { assert, servers, test } from "../../support/portable.mjs";

const url = "https://a.example/mcp";
const one = (entry, env, options) => readServers(JSON.stringify({ mcpServers: { a: entry } }), env, options).a;

test("comments, trailing commas, a BOM and CRLF", () => {
  const text = `\uFEFF// Mine\r\n{ "inputs": [], "servers": {\r\n/* é */ "blåbær": { "url": "${url}", },\r\n}, }\r\n`;
  assert.deepEqual(readServers(text), { blåbær: { url } });
});

test("every place and spelling", () => {
  for (const file of [
    { mcpServers: { a: { url } } },
    { servers: { a: { serverUrl: url } } },
    { mcp: { servers: { a: { httpUrl: url } } } },
  ])
    assert.deepEqual(readServers(JSON.stringify(file)), { a: { url } });
  for (const type of ["http", "HTTP", "streamable-http", "streamableHttp", "streamable_http", null])
    assert.deepEqual(one({ type, url, timeout: 60, autoApprove: [] }), { url });
  assert.deepEqual(one({ type: "sse", url }), { url, transport: "sse" });
  assert.deepEqual(one({ url, headers: { "X-N": 2, "X-Off": null } }), { url, headers: { "X-N": "2" } });
  assert.deepEqual(readServers('{ "mcpServers": {} }'), {});
  assert.deepEqual(Object.keys(readServers(`{ "servers": { "__proto__": { "url": "${url}" } } }`)), ["__proto__"]);
});

test("variables are replaced once, as text", () => {
  const env = { A: '$& "${B}"', EMPTY: "", PORT: 8080, "input:api-key": "k" };
  for (const [given, wanted] of [
    ["${A}", env.A],
    ["x ${env:PORT} ${PORT:-1}", "x 8080 8080"],
    ["${UNSET:-http://b:1/?c=$d}", "http://b:1/?c=$d"],
    ["${EMPTY:-d}${EMPTY}${env:UNSET:-}", "d"],
    ["${input:api-key} $A", "k $A"],
  ])
    assert.equal(one({ url, headers: { h: given } }, env).headers.h, wanted);
  assert.equal(one({ url: "${BASE:-https://a.example}/mcp" }).url, url);
});

test("disabled and skipped servers need no variables", () => {
  assert.equal(one({ url: "${UNSET}", disabled: true }), undefined);
  assert.equal(one({ command: "npx", enabled: false }), undefined);
  assert.equal(one({ command: "npx", args: ["${UNSET}"] }, {}, { skipStdio: true }), undefined);
  assert.deepEqual(one({ url, disabled: false }, {}, { skipStdio: true }), { url });
});

test("a bad entry is named with its line, and no value is shown", () => {
  for (const [entry, reason] of [
    ['{ "url": "${SECRET}${UNSET}" }', /needs the variable UNSET/],
    ['{ "url": "${constructor}" }', /needs the variable constructor/],
    ['{ "url": "${SECRET}" }', /not an http or https URL/],
    [`{ "url": "${url}", "headers": { "K": "\${hunter2" } }`, /header "K" has a variable/],
    ['{ "url": "${A:-${B}}" }', /has a variable/],
    ['{ "command": "npx" }', /stdio.*skipStdio/],
    [`{ "type": "stdio", "url": "${url}" }`, /stdio/],
    [`{ "type": "ws", "url": "${url}" }`, /"type" must be/],
    [`{ "url": "${url}", "disabled": "true" }`, /true or false/],
    [`{ "url": "${url}", "headers": ["hunter2"] }`, /"headers" must be an object/],
    ["{}", /no "url"/],
    ['"hunter2"', /must be an object/],
  ]) {
    const text = `{\r\n"servers": {\r\n"wiki": ${entry} } }`;
    const error = assert.throws(() => readServers(text, { SECRET: "hunter2" }), {
      kind: "usage",
      server: "wiki",
      reason,
    });
    assert.match(error.message, /^wiki: line 3: (?!.*hunter2)/);
  }
});

test("a bad file or argument is a usage error", () => {
  for (const [text, reason] of [
    ['{\n"servers": {}\n"x": 1 }', /^line 3: not valid JSON/],
    ['{\n"servers": hunter2 }', /^line 2: not valid JSON(?!.*hunter)/],
    ['{\n"servers": {', /not valid JSON/],
    ["", /not valid JSON/],
    ["[".repeat(200_000), /nests too deeply/],
    ["[]", /must be an object/],
    ['{ "mcpservers": {} }', /neither "mcpServers" nor "servers"/],
    ['{ "servers": { "a": {},\n"a": {} } }', /^line 2: "a" appears twice/],
    [JSON.stringify({ servers: { a: { url } }, mcpServers: { a: { url } } }), /listed twice/],
    [{ servers: {} }, /as a string/],
  ])
    assert.throws(() => readServers(text), { kind: "usage", reason });
  assert.throws(() => one({ url }, {}, { skipstdio: true }), { kind: "usage", reason: /skipstdio/ });
  assert.throws(() => one({ url }, {}, { skipStdio: "false" }), { kind: "usage", reason: /true or false/ });
});

test("the result makes a working hub", async () => {
  const text =
    '{ "servers": { "new": { "type": "http", "url": "${NEW}" }, "oldest": { "type": "sse", "url": "${OLDEST}" } } }';
  await createHub(readServers(text, { NEW: servers.modern, OLDEST: servers.everythingSse })).session(async (mcp) => {
    assert.equal((await mcp.callTool({ name: "new__echo", arguments: { text: "hi" } })).content[0].text, "hi");
    assert.match((await mcp.callTool({ name: "oldest__echo", arguments: { message: "hi" } })).content[0].text, /hi/);
  });
});
