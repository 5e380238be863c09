// Only requests that are safe to repeat are retried, with back-off and jitter, inside the deadline.

import { rpcError } from "../../servers/fault-script.mjs";
import { callEcho, ECHO, listTools } from "../../support/calls.mjs";
import { recordDiagnostics } from "../../support/diagnostics.mjs";
import { assert } from "../../support/portable.mjs";
import { MODERN } from "../../support/protocol.mjs";
import { inBothEras, table, WAITS } from "../../support/table.mjs";
import { scenario, withServer } from "./scenario.mjs";

const PINNED = { protocol: MODERN };
const PASSING = {
  "a cut before the headers": [{ end: "cut" }, "network"],
  "a reset before the headers": [{ end: "reset" }, "network"],
  "a cut stream": [{ sse: ": hello\n\n", end: "cut" }, "network"],
  429: [{ status: 429 }, "http"],
  502: [{ status: 502 }, "http"],
  503: [{ status: 503 }, "http"],
  504: [{ status: 504 }, "http"],
};

// With `close`, each request has a new connection.
table("a tool call that ran is never resent", inBothEras(PASSING), ([revision, [fault, kind]]) => {
  const tools = [
    { name: "echo", inputSchema: { type: "object" }, annotations: { idempotentHint: true, readOnlyHint: true } },
  ];
  const rules = [
    { on: "tools/list", result: { tools } },
    { on: ["tools/call", "x/extension"], run: true, ...fault },
  ];
  return withServer({ revision, rules, close: true }, async (server) => {
    const body = async (mcp) => {
      await listTools(mcp);
      await assert.rejects(callEcho(mcp), { kind, retryable: true });
      await assert.rejects(mcp.request("tools/call", ECHO), { kind });
      await assert.rejects(mcp.request("x/extension"), { kind });
    };
    await server.session(body, { protocol: revision });
    const { sent } = await server.record();
    assert.deepEqual([sent("tools/call").length, sent("x/extension").length], [2, 1]);
  });
});

// Chromium's own network stack resends here, and a page cannot stop it.
table(
  "nor is it resent by the runtime, when a reused connection dies before the reply",
  { cut: "cut", reset: "reset" },
  (end) =>
    withServer({ rules: [{ on: "tools/call", run: true, end }] }, async (server) => {
      await server.session(async (mcp) => {
        await listTools(mcp).then(server.untilIdle);
        await assert.rejects(callEcho(mcp), { kind: "network", mayHaveRun: true });
      });
      assert.equal((await server.record()).runs.length, 1);
    }),
  { skip: ["chromium"] },
);

const SAFE = {
  "tools/list": listTools,
  "resources/read": (mcp) => mcp.readResource({ uri: "file:///a" }),
  "tools/call": (mcp) => mcp.callTool(ECHO, { safeToRepeat: true }),
};
table(
  "what is safe to repeat outlasts two passing failures, under new ids",
  inBothEras(PASSING),
  ([revision, [fault]]) =>
    withServer(
      { revision, close: true, rules: Object.keys(SAFE).map((on) => ({ on, times: 2, ...fault })) },
      async (server) => {
        await server.session((mcp) => Promise.all(Object.values(SAFE).map((call) => call(mcp))), {
          protocol: revision,
        });
        const { sent } = await server.record();
        for (const method in SAFE) assert.equal(new Set(sent(method).map(({ message }) => message.id)).size, 3);
      },
    ),
);

table(
  "retries stop at their limit, with the cause",
  { default: [undefined, 3], none: [0, 1], one: [1, 2] },
  ([retries, tries]) =>
    withServer({ rules: [{ status: 503 }] }, async (server) => {
      await assert.rejects(server.session(listTools, { ...PINNED, retries }), { kind: "http", status: 503 });
      assert.equal((await server.record()).requests.length, tries);
    }),
  WAITS,
);

table(
  "a lasting failure is not retried",
  {
    400: { status: 400 },
    403: { status: 403 },
    501: { status: 501 },
    "a JSON-RPC error": { body: rpcError("$ID", -32602, "Bad cursor") },
    "a page": { type: "text/html", body: "<p>" },
  },
  (fault) =>
    withServer({ rules: [fault] }, async (server) => {
      assert.ok(!(await assert.rejects(server.session(listTools, PINNED))).retryable);
      assert.equal((await server.record()).requests.length, 1);
    }),
);

scenario(
  "the two back-offs are jittered, and together within a second",
  { rules: [{ status: 503 }] },
  async (server) => {
    const delaysOfOneCall = async () => {
      const { onDiagnostic, ofType } = recordDiagnostics();
      await assert.rejects(server.session(listTools, { ...PINNED, onDiagnostic }), { status: 503 });
      return ofType("retry").map(({ delayMs }) => delayMs);
    };
    const calls = await Promise.all(Array.from({ length: 8 }, delaysOfOneCall));
    for (const [first, second] of calls) assert.ok(second > 0 && first + second <= 1000, `${first} and ${second}`);
    assert.ok(new Set(calls.map(String)).size > 1);
  },
  WAITS,
);

scenario(
  "a call that may have run says so, though its retry was refused at the door",
  { rules: [{ times: 1, run: true, sse: "", end: "cut" }, { status: 401 }] },
  (server) => assert.rejects(server.session(SAFE["tools/call"], PINNED), { mayHaveRun: true }),
  WAITS,
);

const busy = (value, more) => ({ rules: [{ status: 429, headers: { "retry-after": value }, ...more }] });
table(
  "a long Retry-After is reported at once",
  {
    seconds: [() => "120", 120_000, 120_000],
    "a date": [() => new Date(Date.now() + 120_000).toUTCString(), 90_000, 120_000],
    "more than 32 bits": [() => "99999999999", 2 ** 31, Infinity],
  },
  ([header, least, most]) =>
    withServer(busy(header()), async (server) => {
      const expected = { kind: "http", status: 429, retryable: true };
      const { retryAfterMs } = await assert.rejects(server.session(listTools), expected);
      assert.ok(retryAfterMs >= least && retryAfterMs <= most, `${retryAfterMs}`);
      assert.equal((await server.record()).requests.length, 1);
    }),
);

table(
  "a Retry-After that is no delay is ignored",
  { word: "soon", negative: "-5", "a bare number date": "1 2 3" },
  (value) =>
    withServer(busy(value), (server) =>
      assert.rejects(server.session(callEcho), { status: 429, retryAfterMs: undefined }),
    ),
);

table(
  "a short Retry-After",
  {
    "is waited out for a list": [
      "1",
      async (server) => {
        await server.session(listTools, PINNED);
        const [first, second] = (await server.record()).requests;
        assert.ok(second.time - first.time >= 950);
      },
    ],
    "is reported for a tool call": [
      "1",
      (server) => assert.rejects(server.session(callEcho, PINNED), { status: 429, retryAfterMs: 1000 }),
    ],
    "is reported when it would pass the deadline": [
      "5",
      (server) =>
        assert.rejects(server.session(listTools, { ...PINNED, maxTotalTimeout: 4900 }), { kind: "http", status: 429 }),
    ],
    "is cut short by the caller's signal": [
      "5",
      async (server) => {
        const controller = new AbortController();
        const onDiagnostic = ({ type }) => type === "retry" && setTimeout(() => controller.abort());
        const listing = server.client(PINNED).session(listTools, { signal: controller.signal, onDiagnostic });
        await assert.rejects(listing, { kind: "aborted" });
        assert.equal((await server.record()).requests.length, 1);
      },
    ],
  },
  ([seconds, body]) => withServer(busy(seconds, { times: 1 }), body),
  WAITS,
);
