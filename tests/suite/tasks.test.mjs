// The tasks extension, against the official server's.

import { createClient } from "mayfly-mcp";
import { assert, servers, test } from "../support/portable.mjs";
import { FILLED } from "../support/protocol.mjs";
import { eventually } from "../support/wait.mjs";
import { textOf, tool, watch } from "../support/watch.mjs";

const task = (outcome) => tool("task", { outcome });

/** `later` runs each body in a new client, as a later request would. */
function setUp(options) {
  const server = watch(servers.modern);
  const later = (body) => createClient({ url: server.url, ...options }).session(body);
  const start = async (outcome) => ({ taskId: (await later((mcp) => mcp.startTask(task(outcome)))).task.taskId });
  const reaches = (id, status) =>
    eventually(() => later((mcp) => mcp.getTask(id)).then((state) => state.status === status && state));
  return { server, later, start, reaches };
}

test("callTool waits for a task, and names it on each poll", async () => {
  const { server, later } = setUp();
  assert.equal(textOf(await later((mcp) => mcp.callTool(task("complete")))), "task done");
  assert.deepEqual((await server.log()).notes, ["task created"]);
  const polls = await server.requests("tasks/get");
  assert.ok(polls.length > 0);
  for (const { headers, message } of polls) assert.equal(headers["mcp-name"], message.params.taskId);
});

test("a failed task rejects with the server's error and the task's id", async () => {
  const failing = setUp().later((mcp) => mcp.callTool(task("fail")));
  await assert.rejects(failing, {
    kind: "rpc",
    code: -32603,
    data: { step: 2 },
    taskId: /./,
    message: /The task broke/,
  });
});

test("a task's question goes to the handler once, and is answered by tasks/update", async () => {
  let asked = 0;
  const { server, later } = setUp({ onElicit: () => (asked++, FILLED) });
  assert.deepEqual(JSON.parse(textOf(await later((mcp) => mcp.callTool(task("ask"))))), { name: "Kim", seats: 2 });
  assert.deepEqual([asked, await server.count("tasks/update"), await server.count("tools/call")], [1, 1, 1]);
});

test("startTask gives an id that later sessions poll, answer and await", async () => {
  const { later, start, reaches } = setUp({ capabilities: { elicitation: { form: {} } } });
  const id = await start("ask");
  const { inputRequests } = await reaches(id, "input_required");
  assert.equal(inputRequests.form.params.message, "Who is travelling?");
  await later((mcp) => mcp.updateTask({ ...id, inputResponses: { form: FILLED } }));
  assert.equal(JSON.parse(textOf(await later((mcp) => mcp.awaitTask(id)))).name, "Kim");
});

test("giving up on awaitTask leaves the task running, and cancelTask ends it", async () => {
  const { server, later, start, reaches } = setUp();
  const id = await start("never");
  await assert.rejects(
    later((mcp) => mcp.awaitTask(id, { maxTotalTimeout: 100 })),
    { kind: "timeout" },
  );
  assert.equal((await later((mcp) => mcp.getTask(id))).status, "working");
  await later((mcp) => mcp.cancelTask(id));
  await reaches(id, "cancelled");
  assert.equal(await server.count("tasks/cancel"), 1);
  await assert.rejects(
    later((mcp) => mcp.awaitTask(id)),
    { name: "McpError", message: /cancelled/, ...id },
  );
});

test("aborting callTool cancels its task", async () => {
  const { server, later } = setUp();
  const controller = new AbortController();
  const call = later((mcp) => mcp.callTool(task("never"), { signal: controller.signal }));
  const aborted = assert.rejects(call, { kind: "aborted" });
  await eventually(() => server.count("tasks/get"));
  controller.abort();
  await aborted;
  await server.noted("task cancelled");
});

test("an unknown task is the server's error", () =>
  assert.rejects(
    setUp().later((mcp) => mcp.getTask({ taskId: "none" })),
    { kind: "rpc", code: -32602 },
  ));

for (const name of ["modern", "stateful"]) {
  test(`${name}: startTask gives the result when the server makes no task`, async () => {
    const started = await createClient({ url: servers[name] }).session((mcp) =>
      mcp.startTask(tool("echo", { text: "now" })),
    );
    assert.deepEqual([started.task, textOf(started.result)], [undefined, "now"]);
  });
}
