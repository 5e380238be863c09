// Tasks: the extension of 2026, and the experimental form of 2025-11-25.

import { eventStream, inTurn, memoryFetch, olderFetch, resultFor } from "../../servers/memory.mjs";
import { assertRan, callEcho, ECHO, listTools, RAN } from "../../support/calls.mjs";
import { modernClient, olderClient } from "../../support/memory-client.mjs";
import { assert, test } from "../../support/portable.mjs";
import { FILLED, FORM, HANDSHAKE } from "../../support/protocol.mjs";
import { table } from "../../support/table.mjs";
import { eventually } from "../../support/wait.mjs";

const state = (status, more) => ({ taskId: "T", status, pollIntervalMs: 1, pollInterval: 1, ...more });
const CREATED = state("working", { resultType: "task" });
const DONE = state("completed", { result: { content: RAN } });
const QUESTION = { method: "elicitation/create", params: FORM };
const trailOf = (fetch) => fetch.requests.map(({ what }) => what);

/** A 2026 server whose tool makes a task, which goes through `states`. */
function taskFetch(...states) {
  const poll = inTurn(...states);
  return memoryFetch((message) =>
    message.method === "tasks/get"
      ? poll(message)
      : resultFor(message, message.method === "tools/call" ? CREATED : { tools: [] }),
  );
}

test("a question that polls repeat is asked and answered once", async () => {
  const waiting = (inputRequests) => state("input_required", { inputRequests });
  const fetch = taskFetch(
    waiting({ a: QUESTION }),
    waiting({ a: QUESTION }),
    waiting({ a: QUESTION, b: QUESTION }),
    DONE,
  );
  let asked = 0;
  assertRan(await modernClient(fetch, { onElicit: () => (asked++, FILLED) }).session(callEcho));
  assert.deepEqual(
    fetch.sent("tasks/update").map(({ message }) => message.params.inputResponses),
    [{ a: FILLED }, { b: FILLED }],
  );
  assert.deepEqual([asked, fetch.sent("tools/call").length], [2, 1]);
});

test("a task's question is held to what was declared, like any other", async () => {
  const visit = { method: "elicitation/create", params: { mode: "url", message: "Pay", url: "https://pay.invalid/" } };
  const fetch = taskFetch(state("input_required", { inputRequests: { visit } }));
  const client = modernClient(fetch, { onElicit: () => FILLED, capabilities: { elicitation: { form: {} } } });
  await assert.rejects(client.session(callEcho), { kind: "protocol", taskId: "T" });
  assert.deepEqual(fetch.sent("tasks/update"), []);
});

test("a task's question can be deferred, and is then answered by tasks/update", async () => {
  const fetch = taskFetch(state("input_required", { inputRequests: { a: QUESTION } }), DONE);
  const deferring = modernClient(fetch).session((mcp) => mcp.callTool(ECHO, { deferInput: true }));
  const pending = JSON.parse(JSON.stringify((await assert.rejects(deferring, { kind: "input" })).pending));
  assertRan(await modernClient(fetch).session((mcp) => mcp.answer(pending, { a: FILLED }, { deferInput: true })));
  assert.deepEqual(trailOf(fetch), ["tools/call", "tasks/get", "tasks/update", "tasks/get"]);
});

test("a completed task resolves, even with isError", async () => {
  const fetch = taskFetch(state("completed", { result: { content: [], isError: true } }));
  assert.equal((await modernClient(fetch).session(callEcho)).isError, true);
});

table(
  "a task that cannot give a result says why",
  {
    "an unknown status": [state("paused"), { kind: "protocol", message: /paused/ }],
    "completed with no result": [state("completed"), { kind: "protocol" }],
    "failed with no error": [state("failed", { statusMessage: "Out of ink" }), { kind: "rpc", message: /Out of ink/ }],
  },
  ([last, expected]) => assert.rejects(modernClient(taskFetch(last)).session(callEcho), { ...expected, taskId: "T" }),
);

test("a task's ttlMs is no cache hint", async () => {
  const hints = { ttlMs: 60_000, cacheScope: "public" };
  const fetch = taskFetch(state("working", hints), { ...DONE, ...hints });
  await modernClient(fetch).session(async (mcp) => {
    for (const status of ["working", "completed"]) assert.equal((await mcp.getTask({ taskId: "T" })).status, status);
  });
});

/** Aborts a call of `client` once its task is being polled, and checks how the server is told. */
async function assertCancelsTask(client, fetch) {
  const controller = new AbortController();
  const call = client.session((mcp) => listTools(mcp).then(() => mcp.callTool(ECHO, { signal: controller.signal })));
  await eventually(() => fetch.sent("tasks/get").length);
  controller.abort();
  await assert.rejects(call, { kind: "aborted", taskId: "T" });
  assert.deepEqual(
    fetch.sent("tasks/cancel").map(({ message }) => message.params.taskId),
    ["T"],
  );
  assert.deepEqual(fetch.sent("notifications/cancelled"), []);
}

const TAKES_TASKS = { tasks: { cancel: {}, requests: { tools: { call: {} } } } };

/** A 2025-11-25 server whose tool has this `taskSupport`, and whose task goes through `states`. */
function olderTaskFetch({ taskSupport = "required", capabilities = TAKES_TASKS, states = [state("completed")] }) {
  const replies = {
    "tools/list": inTurn({ tools: [{ name: "echo", execution: { taskSupport } }] }),
    "tools/call": (message) => resultFor(message, message.params.task ? { task: state("working") } : { content: RAN }),
    "tasks/get": inTurn(...states),
    "tasks/result": inTurn({ content: RAN }),
    "tasks/cancel": inTurn(state("cancelled")),
  };
  return olderFetch((message) => replies[message.method]?.(message), capabilities);
}

const SLOW = state("working", { pollIntervalMs: 60_000, pollInterval: 60_000 });

test("a 2026 task is cancelled by tasks/cancel, and by no notification", () => {
  const fetch = taskFetch(SLOW);
  return assertCancelsTask(modernClient(fetch), fetch);
});

test("so is a 2025 task", () => {
  const fetch = olderTaskFetch({ states: [SLOW] });
  return assertCancelsTask(olderClient(fetch), fetch);
});

const AS_TASK = ["tasks/get", "tasks/result"];
table(
  "a 2025 tool runs as a task only if it must and the server takes tasks",
  {
    required: [{}, AS_TASK],
    "required, with two polls": [{ states: [state("working"), state("completed")] }, ["tasks/get", ...AS_TASK]],
    "required, and in need of input": [{ states: [state("input_required")] }, AS_TASK],
    optional: [{ taskSupport: "optional" }, []],
    forbidden: [{ taskSupport: "forbidden" }, []],
    "required, by a server without tasks": [{ capabilities: {} }, []],
    "required, by a server with no tasks for tools": [{ capabilities: { tasks: { list: {} } } }, []],
  },
  async ([script, expected]) => {
    const fetch = olderTaskFetch(script);
    assertRan(await olderClient(fetch).session((mcp) => listTools(mcp).then(() => callEcho(mcp))));
    assert.deepEqual(trailOf(fetch), [...HANDSHAKE, "tools/list", "tools/call", ...expected, "DELETE"]);
  },
);

table(
  "a 2025 tool that is unknown to the server as a plain call is looked up, and sent again only if it must be a task",
  {
    required: ["required", 200, ["tools/list", "tools/call", ...AS_TASK]],
    optional: ["optional", 200, ["tools/list"]],
    "required, but with a status that proves nothing": ["required", 500, []],
  },
  async ([taskSupport, status, expected]) => {
    const server = olderTaskFetch({ taskSupport });
    const fetch = memoryFetch((message, init, url) =>
      message?.method === "tools/call" && !message.params.task
        ? Response.json(
            { jsonrpc: "2.0", id: message.id, error: { code: -32601, message: "Not like this" } },
            { status },
          )
        : server(url, init),
    );
    const call = olderClient(fetch).session(callEcho);
    await (expected.includes("tools/call")
      ? call.then(assertRan)
      : assert.rejects(call, { kind: "rpc", code: -32601 }));
    assert.deepEqual(trailOf(fetch), [...HANDSHAKE, "tools/call", ...expected, "DELETE"]);
  },
);

test("an answer within a 2025 task names that task", async () => {
  const _meta = { "io.modelcontextprotocol/related-task": { taskId: "T" } };
  const stream = eventStream();
  const fetch = olderFetch((message) => {
    if (message.id === "question")
      stream.send({ id: fetch.sent("tools/call")[0].message.id, result: { content: RAN } });
    if (message.method !== "tools/call") return undefined;
    stream.send({ id: "question", ...QUESTION, params: { ...FORM, _meta } });
    return stream.response;
  });
  assertRan(await olderClient(fetch, { onElicit: () => ({ ...FILLED, _meta: { own: 1 } }) }).session(callEcho));
  assert.deepEqual(fetch.sent("answer")[0].message.result._meta, { own: 1, ..._meta });
});
