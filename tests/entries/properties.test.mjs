// Seeded property tests: the validator against the library's own walk and the host's RegExp, and readServers on damage.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Validator } from "@cfworker/json-schema";
import { readServers } from "mayfly-mcp/config";
import { validator } from "mayfly-mcp/schema";
import { z } from "zod";

let seed = 2640;
const below = (limit) => Math.floor(((seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff) * limit);
const pick = (choices) => choices[below(choices.length)];
const upTo = (limit, make) => Array.from({ length: below(limit + 1) }, make);
const keyed = (make, keys = ["a", "b", "ab"]) => Object.fromEntries(upTo(3, () => [pick(keys), make()]));

function randomValue(depth = 2) {
  const inner = () => randomValue(depth - 1);
  return [() => pick([null, true, 0, 1, 2, 2.5, -0.3, "", "a", "ab", "🦋"]), () => upTo(3, inner), () => keyed(inner)][
    depth && below(3)
  ]();
}

function randomSchema(depth, ...references) {
  if (depth === 0 || below(8) === 0)
    return pick([true, false, {}, { type: "number" }, { type: "string" }, ...references]);
  const inner = () => randomSchema(depth - 1, ...references);
  const each = (names, make) => names.split(" ").map((name) => [name, make]);
  const keywords = [
    ...each(
      "not if then else items contains additionalProperties propertyNames unevaluatedProperties unevaluatedItems",
      inner,
    ),
    ...each("allOf anyOf oneOf prefixItems", () => [inner(), ...upTo(2, inner)]),
    ...each("properties dependentSchemas", () => keyed(inner)),
    ...each("minimum maximum exclusiveMinimum exclusiveMaximum minContains maxContains", () => below(3)),
    ...each("minLength maxLength minItems maxItems minProperties maxProperties", () => below(3)),
    ["multipleOf", () => pick([2, 0.5, 0.1, 0.4])],
    ["dependentRequired", () => keyed(() => ["b"])],
    ["patternProperties", () => keyed(inner, ["^a", "b$"])],
    ["dependencies", () => keyed(() => pick([["b"], inner()]))],
    ["type", () => pick(["object", "array", "boolean", ["integer", "null"]])],
    ["enum", () => [randomValue(1), randomValue(1)]],
    ["const", () => randomValue(1)],
    ["required", () => ["a"]],
    ["uniqueItems", () => true],
  ];
  return Object.fromEntries(upTo(4, () => pick(keywords)).map(([name, make]) => [name, make()]));
}

function assertAgrees(schema, value, isValid, tally) {
  const fault = validator(JSON.stringify(schema), value);
  assert.match(fault ?? "valid", isValid ? /^valid$/ : /^at /, `${fault}: ${JSON.stringify({ schema, value })}`);
  tally[Number(isValid)]++;
}

for (const $schema of ["https://json-schema.org/draft/2020-12/schema", "http://json-schema.org/draft-07/schema#"]) {
  test(`verdicts agree with @cfworker/json-schema under ${$schema}`, () => {
    const tally = [0, 0];
    for (let round = 0; round < 6000; round++) {
      const definitions = { shared: randomSchema(2) };
      const schema = { $schema, definitions, ...randomSchema(3, { $ref: "#/definitions/shared" }) };
      const oracle = new Validator(JSON.parse(JSON.stringify(schema)), { shortCircuit: false });
      for (const value of upTo(10, () => randomValue()))
        assertAgrees(schema, value, oracle.validate(value).valid, tally);
    }
    assert.ok(Math.min(...tally) > 2000, `too one-sided: ${tally}`);
  });
}

function randomPattern(depth) {
  const atoms = [
    "a",
    "b",
    ".",
    "\\d",
    "\\W",
    "[^a]",
    "[a\\]-]",
    "[]",
    "\\p{L}",
    "\\u0061",
    "\\x62",
    "🦋",
    "\\ud83e\\udd8b",
    "\\u{1F98B}",
    "\\.",
  ];
  const term = () => {
    if (below(6) === 0) return pick(["^", "$", "\\b"]);
    if (depth && below(6) === 0) return `(${pick(["?=", "?!", "?<=", "?<!"])}${randomPattern(depth - 1)})`;
    const atom =
      depth && below(3) === 0 ? `(${pick(["", "?:", `?<n${seed}>`])}${randomPattern(depth - 1)})` : pick(atoms);
    return atom + pick(["", "", "", "*", "+", "?", "+?", "{2}", "{0,2}", "{2,}"]);
  };
  return [upTo(3, term), ...upTo(1, () => [term(), term()])].map((terms) => terms.join("")).join("|");
}

test("patterns agree with RegExp", () => {
  const tally = [0, 0];
  for (let round = 0; round < 3000; round++) {
    const pattern = pick([randomPattern(2), `^(?:${randomPattern(2)})$`]);
    const oracle = new RegExp(pattern, "uy");
    for (const characters of upTo(10, () => upTo(4, () => pick([..."aab1.]\né🦋"])))) {
      const text = characters.join("");
      // V8 also starts a search inside a surrogate pair, which the standard does not.
      const matchesAfter = (count) => (
        (oracle.lastIndex = characters.slice(0, count).join("").length),
        oracle.test(text)
      );
      assertAgrees({ pattern }, text, [0, 1, 2, 3, 4].some(matchesAfter), tally);
    }
  }
  assert.ok(Math.min(...tally) > 2000, `too one-sided: ${tally}`);
});

test("the patterns that zod writes all work", () => {
  for (const [type, good] of [
    [z.email(), "a.b@shop.example"],
    [z.uuid(), crypto.randomUUID()],
    [z.iso.datetime({ offset: true }), "2028-02-29T06:00:00+01:00"],
    [z.iso.duration(), "P1DT2H"],
    [z.ipv6(), "2001:db8::1"],
    [z.hostname(), "a.shop.example"],
    [z.emoji(), "🦋"],
    [z.base64(), "AAAA".repeat(50_000)],
    [z.string().regex(new RegExp("^[\\w-.]+\\_{x}$")), "a.b_{x}"],
  ]) {
    const schema = JSON.stringify(z.toJSONSchema(type));
    assert.equal(validator(schema, good), undefined);
    assert.match(validator(schema, `${good}!`), /does not match the pattern/);
  }
});

test("a damaged mcp.json is read as JSON.parse would, or refused with its line", () => {
  const file = JSON.stringify(
    { mcpServers: { a: { type: "http", url: "https://a.example", headers: { k: "${V}" } } } },
    null,
    1,
  );
  let read = 0;
  for (let round = 0; round < 5000; round++) {
    const at = below(file.length);
    const text = file.slice(0, at) + pick(["", ...'{}[]":\\$\n x0-\0']) + file.slice(at + below(3));
    let servers;
    try {
      servers = readServers(text, { V: "v" });
    } catch (error) {
      assert.match(error.message, /: line [1-9]\d*: .* \[mcp usage/, text);
      assert.doesNotMatch(error.message, /too deeply/, text);
      continue;
    }
    // The parser lets a control character stand unescaped in a string.
    const parsed = JSON.parse(text.replace(/[\n\0]/g, ""));
    assert.equal(Object.keys(servers).length, Object.keys(parsed.mcpServers).length, text);
    read++;
  }
  assert.ok(read > 200 && read < 4800, `too one-sided: ${read}`);
});
