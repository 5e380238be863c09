// `mayfly-mcp/schema`: verdicts, refusals, bounds, and its place in a client.

import { createClient } from "mayfly-mcp";
import { validator } from "mayfly-mcp/schema";
import { assert, test } from "../../support/portable.mjs";
import { giving, listing, withStage } from "./stage.mjs";

const DRAFT_07 = "http://json-schema.org/draft-07/schema#";
const check = (schema, value) => validator(JSON.stringify(schema), value);
const nested = (depth, wrap, core) => Array.from({ length: depth }).reduce(wrap, core);

function assertRefused(schema, value, why) {
  assert.match(check(schema, value), /^it cannot be checked: /);
  assert.match(check(schema, value), why);
}

test("a fault names its place", () => {
  const schema = {
    properties: {
      "a/b": { items: { anyOf: [{ type: "null" }, { type: "object", properties: { n: { type: "integer" } } }] } },
    },
  };
  assert.equal(check(schema, { "a/b": [null, { n: 1 }] }), undefined);
  assert.match(check(schema, { "a/b": [null, { n: 1.5 }] }), /^at \/a~1b\/1\/n: .*"integer"/);
  assert.match(check({ required: ["toString"] }, {}), /^at the root: .*"toString"/);
  assert.ok(check({ additionalProperties: false }, { ["k".repeat(9999)]: 1 }).length <= 500);
});

test("null, 0 and false are values, and an absent one is a fault", () => {
  for (const value of [null, 0, false, ""]) assert.equal(check({ const: value }, value), undefined);
  assert.match(check({}, undefined), /no structuredContent/);
});

test("each dialect has its own meaning", () => {
  const beside = { $ref: "#/definitions/any", definitions: { any: {} }, type: "string" };
  assert.match(check(beside, 1), /"string"/);
  assert.equal(check({ $schema: DRAFT_07, ...beside }, 1), undefined);
  assert.match(check({ prefixItems: [false] }, [1]), /^at \/0/);
  assert.equal(check({ $schema: DRAFT_07, prefixItems: [false] }, [1]), undefined);
  assert.match(check({ $schema: DRAFT_07, items: [{}], additionalItems: false }, [1, 2]), /^at \/1/);
  assert.equal(check({ format: "email" }, "no"), undefined);
  assert.equal(check({ items: { id: "item", $ref: "#/$defs/n" }, $defs: { n: { type: "number" } } }, [1]), undefined);
});

test("$dynamicRef takes the outermost anchor", () => {
  const list = { $id: "list", items: { $dynamicRef: "#item" }, $defs: { item: { $dynamicAnchor: "item" } } };
  const schema = { $ref: "list", $defs: { list, item: { $dynamicAnchor: "item", type: "string" } } };
  assert.equal(check(list, [1]), undefined);
  assert.equal(check(schema, ["a"]), undefined);
  assert.match(check(schema, [1]), /^at \/0/);
});

test("a schema that cannot be used passes nothing", () => {
  assertRefused({ $schema: "http://json-schema.org/draft-04/schema#" }, 1, /draft-04.*2020-12 and draft-07/);
  assertRefused({ items: { $id: "old", $schema: "urn:other" } }, 1, /urn:other/);
  assertRefused(
    { anyOf: [true, { $ref: "https://schemas.example/a.json" }] },
    1,
    /schemas\.example.*nothing is fetched/,
  );
  assertRefused({ not: { $ref: "#/$defs/missing" } }, 1, /missing/);
  assertRefused({ required: true }, {}, /malformed "required"/);
  assertRefused({ type: "text" }, "", /malformed "type"/);
  assertRefused({ properties: { a: 5 } }, {}, /neither an object nor a boolean/);
  assertRefused({ $id: 5 }, {}, /malformed/);
  assertRefused({ pattern: "(" }, "", /not an ECMAScript/);
  assertRefused({ pattern: "(a)\\1" }, "aa", /backreference/);
  assert.match(validator("{", 1), /malformed/);
});

test("exponential and circular references end", () => {
  for (const keyword of ["allOf", "anyOf", "oneOf"]) {
    const level = (_, depth) => ({ [keyword]: [0, 1].map(() => ({ $ref: `#/$defs/${depth + 1}` })) });
    const $defs = { ...Array.from({ length: 60 }, level), 60: keyword === "allOf" };
    assertRefused({ $ref: "#/$defs/0", $defs }, 1, /steps/);
  }
  assertRefused({ not: { $ref: "#" } }, 1, /loop/);
});

test("depth and size have limits above real use", () => {
  const tree = { anyOf: [{ type: "null" }, { type: "array", items: { $ref: "#" } }] };
  assert.equal(
    check(
      tree,
      nested(250, (inner) => [inner], null),
    ),
    undefined,
  );
  assertRefused(
    tree,
    nested(100_000, (inner) => [inner], null),
    /value nests deeper than 256/,
  );
  assertRefused(
    nested(300, (not) => ({ not }), {}),
    1,
    /schema nests deeper than 256/,
  );
  assertRefused({ properties: { ["k".repeat(100_000)]: { allOf: Array(10_000).fill(true) } } }, 1, /too large/);
  assertRefused({ pattern: "((){9999}){9999}" }, "", /too large/);
  const properties = Object.fromEntries(Array.from({ length: 10_000 }, (_, at) => [`field${at}`, { type: "string" }]));
  assert.match(check({ properties }, { field9999: 1 }), /^at \/field9999/);
  assert.equal(check({ pattern: "^.{1,60000}$" }, "a".repeat(60_000)), undefined);
});

// Each of these would take minutes or years with the usual algorithm.
test("uniqueItems, enum and pattern give verdicts on large and hostile input", () => {
  const rows = Array.from({ length: 50_000 }, (_, id) => ({ id, tag: "a" }));
  assert.equal(check({ uniqueItems: true }, rows), undefined);
  assert.match(check({ uniqueItems: true }, [...rows, { tag: "a", id: 49_999 }]), /^at \/50000/);
  const long = "x".repeat(20_000);
  assert.equal(check({ uniqueItems: true }, [long, `${long}y`, [long], 1, "1"]), undefined);
  assert.match(check({ uniqueItems: true }, [long, `${long}y`, long]), /^at \/2/);
  assert.equal(check({ items: { enum: rows.slice(0, 20_000) } }, rows.slice(0, 20_000)), undefined);
  const almost = `${"a".repeat(50_000)}!`;
  assert.match(check({ pattern: "^(a+)+$" }, almost), /does not match the pattern/);
  assert.equal(check({ patternProperties: { "^(a|a)*$": false } }, { [almost]: 1 }), undefined);
  assertRefused({ pattern: "(?=.*b)" }, almost, /steps/);
});

test("a costly keyword is charged for its work, and its ordinary use passes", () => {
  const often = (schema) => ({
    items: { anyOf: [...Array(100).fill({ $ref: "#/$defs/it" }), true] },
    $defs: { it: schema },
  });
  assertRefused(often({ multipleOf: 3e-300 }), Array(300).fill(1e300), /steps/);
  assertRefused(often({ required: ["x".repeat(16_000)] }), Array(10).fill({}), /steps/);
  const classes = Array.from({ length: 1000 }, (_, at) => `[^${String.fromCharCode(0x3000 + at)}]`);
  assertRefused({ pattern: `(?:${classes.join("|")})!` }, "é漢".repeat(200), /steps/);
  assertRefused({ pattern: `[${"\\p{L}".repeat(1000)}]` }, "a", /too large/);
  assertRefused({ $ref: `#/${"é".repeat(1_000_000)}` }, 1, /too large/);
  const prices = Array.from({ length: 50_000 }, (_, cents) => cents / 100);
  assert.equal(check({ items: { multipleOf: 0.01 } }, prices), undefined);
  assert.equal(check({ pattern: "^[\\p{L} ]*$" }, "é漢 ".repeat(100_000)), undefined);
});

test("numbers divide in decimal, lengths count code points, and equality tells every JSON value apart", () => {
  assert.equal(check({ multipleOf: 0.01 }, -0.07), undefined);
  assert.equal(check({ multipleOf: 0.01 }, 0.075), "at the root: 0.075 is not a multiple of 0.01");
  assert.equal(check({ multipleOf: 5 }, 1e300), undefined);
  assertRefused({ multipleOf: 0 }, 1, /malformed "multipleOf"/);
  assert.equal(check({ minLength: 3, maxLength: 3 }, "🦋\ud83ea"), undefined);
  assert.equal(check({ maxLength: 1 }, "🦋a"), "at the root: 2 characters are more than 1");
  const distinct = JSON.parse(
    '[[1e999], [null], ["null"], [1, 2], [12], ["1,"], [[1], 2], [[1, 2]], {"1": 2}, ["1", 2]]',
  );
  assert.equal(check({ uniqueItems: true }, distinct), undefined);
  assert.match(check({ uniqueItems: true }, [[0], [-0]]), /^at \/1/);
});

test("a client checks each tool by its own schema, and keeps a result that fails", () => {
  const tools = [
    { name: "count", outputSchema: { type: "object", required: ["n"] } },
    { name: "broken", outputSchema: { $ref: "#/nowhere" } },
    { name: "plain" },
  ];
  const failing = giving("tools/call", { content: [], isError: true }, { has: "please fail" });
  return withStage([listing(tools), failing], (url) =>
    createClient({ url, validator }).session(async (mcp) => {
      // This server returns the arguments as the structured content.
      const call = (name, input) => mcp.callTool({ name, arguments: input });
      await assert.rejects(call("broken", {}), { kind: "validation", message: /nowhere/ });
      const error = await assert.rejects(call("count", { m: 1 }), { kind: "validation", message: /"n"/ });
      assert.deepEqual(error.result.structuredContent, { m: 1 });
      assert.deepEqual((await call("count", { n: 1 })).structuredContent, { n: 1 });
      assert.deepEqual((await call("plain", { m: 1 })).structuredContent, { m: 1 });
      assert.equal((await call("count", { m: "please fail" })).isError, true);
    }),
  );
});
