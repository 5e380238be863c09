// Every kind of error survives JSON whole, and a clone with what matters.

import { McpError } from "mayfly-mcp";
import { assert, runtime, test } from "../../support/portable.mjs";
import { table } from "../../support/table.mjs";
import { ELICITATIONS, essentials, MAKERS } from "./every-kind.mjs";

const LABELS = Object.fromEntries(Object.keys(MAKERS).map((label) => [label, label]));

table("an error survives JSON whole", LABELS, async (label) => {
  const error = await MAKERS[label]();
  assert.equal(error.kind, label.split(" ")[0], error.message);
  for (const carried of [error.toJSON(), JSON.stringify(error), JSON.parse(JSON.stringify(error))]) {
    const revived = McpError.from(carried);
    assert.ok(revived instanceof McpError);
    assert.deepEqual({ ...revived }, { ...error });
    assert.equal(revived.message, error.message);
    for (const field of ["name", "message", "code", "data"])
      assert.deepEqual(revived.cause?.[field], error.cause?.[field]);
    assert.equal(revived.cause?.cause?.message, error.cause?.cause?.message);
  }
});

async function posted(value) {
  const { port1, port2 } = new MessageChannel();
  try {
    return await new Promise((resolve, reject) => {
      port2.onmessage = ({ data }) => resolve({ data });
      port2.onmessageerror = reject;
      port1.postMessage(value);
    }).then(({ data }) => data);
  } finally {
    port1.close();
    port2.close();
  }
}

for (const [boundary, cross] of Object.entries({
  structuredClone: (value) => structuredClone(value),
  postMessage: posted,
}))
  table(`an error survives ${boundary}, twice over`, LABELS, async (label) => {
    const error = await MAKERS[label]();
    const once = McpError.from(await cross(error));
    assert.deepEqual(essentials(once), essentials(error));
    assert.deepEqual(essentials(await cross(once)), essentials(error));
    // Bun's clone of an error keeps neither its cause nor its properties.
    if (runtime !== "bun") assert.deepEqual(once.data, error.data);
  });

table("an error survives as its message alone", LABELS, async (label) => {
  const error = await MAKERS[label]();
  for (const carried of [String(error), new Error(`McpError: ${error.message}`)])
    assert.deepEqual(essentials(carried), essentials(error));
});

test("a -32042 error carries its elicitations, and its cause is the server's error object", async () => {
  const { code, data, cause } = await MAKERS.rpc();
  assert.deepEqual([code, data], [-32042, { elicitations: ELICITATIONS }]);
  assert.deepEqual(cause, { code, message: "Visit a URL first", data });
});

test("what never was an McpError is not revived", () => {
  const hostile = new Proxy({}, { get: () => assert.ok(false) });
  const strangers = [
    undefined,
    null,
    5,
    "",
    "{",
    {},
    [],
    new Error("x"),
    { kind: "http" },
    "a: b [mcp nonsense]",
    hostile,
  ];
  for (const stranger of strangers) assert.equal(McpError.from(stranger), undefined);
});
