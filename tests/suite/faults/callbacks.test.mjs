// A callback that throws, rejects, never returns or re-enters affects its own call at most.

import { notification, progress, RESPONSE, serverRequest } from "../../servers/fault-script.mjs";
import { assertRan, callEcho, ECHO } from "../../support/calls.mjs";
import { assert } from "../../support/portable.mjs";
import { FILLED, FORM, MODERN, OLDER } from "../../support/protocol.mjs";
import { inBothEras, table, WAITS } from "../../support/table.mjs";
import { eventually, never, SHORT_MS, sleep } from "../../support/wait.mjs";
import { scenario, withServer } from "./scenario.mjs";

const THROWN = new Error("my bug");
const FAILING = {
  throws: () => {
    throw THROWN;
  },
  rejects: () => Promise.reject(THROWN),
};
const ASK = { name: "ask" };
const INPUT_REQUIRED = {
  resultType: "input_required",
  inputRequests: { form: { method: "elicitation/create", params: FORM } },
};

/** A server whose tool "ask" wants a form filled in, in its revision's way. */
const asking = (revision) => ({
  revision,
  rules: [
    revision === MODERN
      ? { on: "tools/call", has: '"ask"', times: 1, result: INPUT_REQUIRED }
      : {
          on: "tools/call",
          has: '"ask"',
          modern: false,
          sse: serverRequest(0, "elicitation/create", FORM),
          end: "hang",
        },
  ],
});

/** Lets an older server finish "ask" once it has the client's answer. */
async function finishAsking(server, revision) {
  if (revision === MODERN) return;
  await server.until(({ trail }) => trail.includes("answer"));
  await server.change({ to: "tools/call", push: RESPONSE, end: "end" });
}

const reporting = (rest, end) => ({
  rules: [{ on: "tools/call", has: '"ask"', sse: [progress(1), ...rest], end }],
});

table("a failing onProgress fails its own call", FAILING, (onProgress) =>
  withServer(reporting([], "hang"), (server) =>
    server.session(async (mcp) => {
      const [own, sibling] = [mcp.callTool(ASK, { onProgress }), callEcho(mcp)];
      assert.equal((await assert.rejects(own, { kind: "callback", mayHaveRun: true })).cause, THROWN);
      assertRan(await sibling);
      await server.untilIdle();
    }),
  ),
);

scenario("an onProgress that never returns holds nothing up", reporting([progress(2), RESPONSE]), async (server) => {
  let reports = 0;
  assertRan(await server.session((mcp) => mcp.callTool(ASK, { onProgress: () => (reports++, never()) })));
  assert.equal(reports, 2);
});

table(
  "an onProgress may call back into its session",
  {
    "to call a tool": async (mcp) => {
      const inner = await new Promise((resolve) => mcp.callTool(ASK, { onProgress: () => resolve(callEcho(mcp)) }));
      assertRan(inner);
    },
    "to close it": (mcp) => assert.rejects(mcp.callTool(ASK, { onProgress: () => mcp.close() }), { kind: "closed" }),
    "to abort its call": (mcp) => {
      const controller = new AbortController();
      const options = { signal: controller.signal, onProgress: () => controller.abort() };
      return assert.rejects(mcp.callTool(ASK, options), { kind: "aborted" });
    },
  },
  (body) =>
    withServer(reporting([progress(2)], "hang"), async (server) => {
      await server.session(body);
      await server.untilIdle();
    }),
);

table("a failing onElicit fails its own call", inBothEras(FAILING), ([revision, onElicit]) =>
  withServer(asking(revision), async (server) => {
    const body = async (mcp) => {
      const [own, sibling] = [mcp.callTool(ASK), callEcho(mcp)];
      assert.equal((await assert.rejects(own, { kind: "callback" })).cause, THROWN);
      assertRan(await sibling);
      assertRan(await callEcho(mcp));
    };
    await server.session(body, { onElicit });
    const { requests } = await server.untilIdle();
    assert.ok(!JSON.stringify(requests).includes(THROWN.message), "what a handler throws stays on this side");
  }),
);

const cyclic = { action: "accept", content: {} };
cyclic.content.self = cyclic;
const UNUSABLE = { nothing: () => {}, "a cycle": () => cyclic, "a string": () => "accept" };
table("an unusable answer is the handler's fault", inBothEras(UNUSABLE), ([revision, onElicit]) =>
  withServer(asking(revision), (server) =>
    assert.rejects(
      server.session((mcp) => mcp.callTool(ASK), { onElicit }),
      { kind: "callback" },
    ),
  ),
);

table(
  "an onElicit that never returns meets the ceiling, and is told so",
  inBothEras(),
  ([revision]) =>
    withServer(asking(revision), async (server) => {
      let signal;
      const body = async (mcp) => {
        await callEcho(mcp);
        const own = assert.rejects(mcp.callTool(ASK, { maxTotalTimeout: SHORT_MS }), { kind: "timeout" });
        assertRan(await callEcho(mcp));
        await own;
        await eventually(() => signal.aborted);
      };
      await server.session(body, { onElicit: (_, context) => ((signal = context.signal), never()) });
      await server.untilIdle();
    }),
  WAITS,
);

table(
  "an onElicit may call its own session, and its time is not the server's",
  inBothEras(),
  ([revision]) =>
    withServer(asking(revision), async (server) => {
      const onElicit = async () => {
        assertRan(await callEcho(mcp));
        await sleep(SHORT_MS + 100);
        return FILLED;
      };
      const mcp = server.client().open({ onElicit });
      await callEcho(mcp);
      const [result] = await Promise.all([mcp.callTool(ASK, { timeout: SHORT_MS }), finishAsking(server, revision)]);
      assertRan(result);
      await mcp.close();
    }),
  WAITS,
);

table("a failing token source fails the call, and the next call asks again", FAILING, (fail) =>
  withServer({ tokens: ["good"] }, (server) => {
    let asked = 0;
    const body = async (mcp) => {
      assert.equal((await assert.rejects(callEcho(mcp), { kind: "callback", mayHaveRun: false })).cause, THROWN);
      assertRan(await callEcho(mcp));
    };
    return server.session(body, { auth: () => (asked++ ? "good" : fail()) });
  }),
);

scenario("a token source that never returns is told to stop, and asked again", {}, (server) => {
  const signals = [];
  const body = async (mcp) => {
    await assert.rejects(mcp.callTool(ECHO, { timeout: 50, maxTotalTimeout: 50 }), {
      kind: "timeout",
      mayHaveRun: false,
    });
    await eventually(() => signals[0].aborted);
    assertRan(await callEcho(mcp));
  };
  return server.session(body, {
    protocol: MODERN,
    auth: ({ signal }) => (signals.push(signal) === 1 ? never() : "good"),
  });
});

scenario("a fetch that ignores its signal and never returns still times out", {}, (server) =>
  assert.rejects(server.session(callEcho, { fetch: never, timeout: 50 }), { kind: "timeout" }),
);

table("nothing that onDiagnostic does affects a call", { ...FAILING, "never returns": never }, (hook) =>
  withServer({ revision: OLDER }, async (server) => {
    let events = 0;
    assertRan(await server.session(callEcho, { onDiagnostic: () => (events++, hook()) }));
    assert.ok(events > 1);
    await server.untilIdle();
  }),
);

scenario("an onDiagnostic may close the session at any step", { revision: OLDER }, async (server) => {
  let closed = 0;
  for (let step = 0; step < 8; step++) {
    let events = 0;
    const mcp = server.client().open({ onDiagnostic: () => events++ === step && mcp.close() });
    await callEcho(mcp).then(assertRan, (error) => (closed++, assert.equal(error.kind, "closed")));
    await mcp.close();
  }
  assert.ok(closed > 1, `${closed} calls were closed`);
  assertRan(await server.session(callEcho));
});

const LOG = notification("notifications/message", { level: "error", data: "hello" });
table(
  "a failing onLog, trace or validator fails its own call as `callback`",
  { onLog: { onLog: FAILING.throws }, trace: { trace: FAILING.throws }, validator: { validator: FAILING.throws } },
  (options) => {
    const tools = [{ name: "echo", inputSchema: { type: "object" }, outputSchema: { type: "object" } }];
    const rules = [
      { on: "tools/call", sse: [LOG, RESPONSE] },
      { on: "tools/list", result: { resultType: "complete", tools } },
    ];
    return withServer({ rules }, async (server) => {
      assert.equal((await assert.rejects(server.session(callEcho, options), { kind: "callback" })).cause, THROWN);
    });
  },
);

table("a failing onLog on the GET stream fails no call, and is no unhandled rejection", FAILING, (fail) =>
  withServer({ revision: OLDER, stream: true }, (server) => {
    let logs = 0;
    const body = async (mcp) => {
      await callEcho(mcp);
      await server.until(({ open }) => open.includes("GET"));
      await server.change({ to: "GET", push: [LOG, LOG] });
      await eventually(() => logs === 2);
      assertRan(await callEcho(mcp));
    };
    return server.session(body, { onLog: () => (logs++, fail()) });
  }),
);

scenario("a token source that waits for its own session times out, and its scope still ends", {}, async (server) => {
  let asked = 0;
  const mcp = server.client().open({ auth: () => (asked++ ? "good" : mcp.listTools().then(() => "never")) });
  await assert.rejects(mcp.callTool(ECHO, { timeout: 50 }), { kind: "timeout", mayHaveRun: false });
  await mcp.close();
  await server.untilIdle();
});

table(
  "an answer that cannot be delivered fails the call that waits for it",
  {
    "a 500": [{ status: 500 }, "http"],
    "a lost session": [{ status: 404 }, "http"],
    "a cut": [{ end: "cut" }, "network"],
  },
  ([fault, kind]) => {
    const { rules } = asking(OLDER);
    return withServer({ revision: OLDER, rules: [...rules, { on: "answer", ...fault }] }, async (server) => {
      const call = server.session((mcp) => mcp.callTool(ASK), { onElicit: () => FILLED, protocol: OLDER });
      await assert.rejects(call, { kind, mayHaveRun: true });
      assert.equal((await server.untilIdle()).sent("tools/call").length, 1);
    });
  },
);

scenario(
  "a call that has been asked for input may have run, though its next round is refused",
  { rules: [...asking(MODERN).rules, { on: "tools/call", status: 401 }] },
  (server) =>
    assert.rejects(
      server.session((mcp) => mcp.callTool(ASK), { onElicit: () => FILLED }),
      { kind: "auth", mayHaveRun: true },
    ),
);
