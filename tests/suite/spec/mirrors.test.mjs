// Which `x-mcp-header` annotations are valid, and which values they can carry.
// ../mirrored-headers.test.mjs has the official server.

import { chunked, encode, inTurn, memoryFetch, resultFor } from "../../servers/memory.mjs";
import { listTools } from "../../support/calls.mjs";
import { recordDiagnostics } from "../../support/diagnostics.mjs";
import { modernClient } from "../../support/memory-client.mjs";
import { assert, test } from "../../support/portable.mjs";
import { table } from "../../support/table.mjs";

const annotated = (header, type = "string") => ({ type, "x-mcp-header": header });
const holding = (properties) => ({ type: "object", properties });
const SOUND = { name: "sound", inputSchema: holding({ text: annotated("Text"), n: annotated("N", "integer") }) };
const under = (keyword, wrap = (schema) => schema) => holding({ a: { [keyword]: wrap(annotated("A")) } });

table(
  "a tool with an invalid annotation is dropped with a warning, cannot be called, and spoils no other",
  {
    empty: holding({ a: annotated("") }),
    "no token": holding({ a: annotated("A B") }),
    "a line break": holding({ a: annotated("A\n") }),
    "no text": holding({ a: annotated(5) }),
    "repeated in another case": holding({ a: annotated("Same"), b: holding({ c: annotated("sAME") }) }),
    "on the root": annotated("A"),
    ...Object.fromEntries(
      ["number", "object", "array"].map((type) => [`on ${type}`, holding({ a: annotated("A", type) })]),
    ),
    ...Object.fromEntries(["items", "not", "if", "then", "else"].map((keyword) => [keyword, under(keyword)])),
    ...Object.fromEntries(["anyOf", "oneOf", "allOf"].map((keyword) => [keyword, under(keyword, (one) => [one])])),
    $ref: { ...holding({ a: { $ref: "#/$defs/a" } }), $defs: { a: annotated("A") } },
  },
  async (inputSchema) => {
    const fetch = memoryFetch(inTurn({ tools: [{ name: "flawed", inputSchema }, SOUND] }));
    const { onDiagnostic, ofType } = recordDiagnostics();
    await modernClient(fetch, { onDiagnostic }).session(async (mcp) => {
      const { tools, dropped } = await listTools(mcp);
      assert.deepEqual([tools, dropped.map(({ name }) => name)], [[SOUND], ["flawed"]]);
      await assert.rejects(mcp.callTool({ name: "flawed" }), { kind: "protocol", mayHaveRun: false });
    });
    assert.match(ofType("warning")[0].reason, /flawed.*x-mcp-header/);
    assert.deepEqual(fetch.sent("tools/call"), []);
  },
);

/** The `Mcp-Param-*` headers of a call, after a list whose text went through `respell`. */
async function mirrorsOf(args, respell = (text) => text) {
  const fetch = memoryFetch(async (message) => {
    const text = await resultFor(message, { tools: [SOUND] }).text();
    return chunked([encode(respell(text))], "application/json");
  });
  await modernClient(fetch).session((mcp) =>
    listTools(mcp).then(() => mcp.callTool({ name: "sound", arguments: args })),
  );
  return Object.fromEntries([...fetch.sent("tools/call")[0].headers].filter(([name]) => name.startsWith("mcp-param-")));
}

test("a null argument has no header, and an integer is written in decimal", async () => {
  assert.deepEqual(await mirrorsOf({ text: null, n: 0 }), { "mcp-param-n": "0" });
  assert.deepEqual(await mirrorsOf({ n: -Number.MAX_SAFE_INTEGER }), { "mcp-param-n": "-9007199254740991" });
});

table("an integer past the safe range is refused unsent", { "2^53": 2 ** 53, "-1e21": -1e21 }, (n) =>
  assert.rejects(mirrorsOf({ n }), { kind: "usage", mayHaveRun: false }),
);

test("an annotation spelled with JSON's escapes counts", async () => {
  for (const spelling of ["x\\u002Dmcp\\u002dheader", "x-\\u006dcp-header", "\\u0078-mcp-header"]) {
    const mirrors = await mirrorsOf({ text: "a" }, (text) => text.replaceAll("x-mcp-header", spelling));
    assert.deepEqual(mirrors, { "mcp-param-text": "a" }, spelling);
  }
});
