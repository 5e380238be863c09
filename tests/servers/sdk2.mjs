// A server made with @modelcontextprotocol/server 2.x: 2026 only, or with `legacy: "stateless"` both eras.

import { setTimeout as sleep } from "node:timers/promises";
import { toNodeHandler } from "@modelcontextprotocol/node";
import {
  createMcpHandler,
  fromJsonSchema,
  inputRequired,
  McpServer,
  ProtocolError,
} from "@modelcontextprotocol/server";
import { InMemoryTaskStore, TasksExtension } from "@modelcontextprotocol/server/ext/tasks";
import { CAPABILITIES, extension, methodsFor, QUESTIONS, say, TOOLS } from "./catalog.mjs";
import { startFront } from "./front.mjs";

const CACHEABLE = [
  "server/discover",
  "tools/list",
  "prompts/list",
  "resources/list",
  "resources/templates/list",
  "resources/read",
];

async function work(task, { outcome = "complete", ms = 60 }, test) {
  task.signal.addEventListener("abort", () => test.notes.push("task cancelled"));
  if (outcome === "never") return;
  await sleep(ms);
  if (outcome === "fail") return task.fail({ code: -32603, message: "The task broke", data: { step: 2 } });
  if (outcome !== "ask") return task.complete(say("task done"));
  const { form } = await task.requireInput({ form: QUESTIONS.form });
  await task.complete(say(JSON.stringify(form.content)));
}

const tools = {
  ...TOOLS,
  task: {
    description: "Runs as a task",
    inputSchema: {
      type: "object",
      properties: { outcome: { enum: ["complete", "fail", "ask", "never"] }, ms: { type: "integer" } },
    },
    async run(args, { test, createTask }) {
      const created = await createTask();
      test.notes.push("task created");
      work(test.tasks.handle(created.taskId), args, test).catch((error) => test.notes.push(error.message));
      return created;
    },
  },
};
// Compiled once, as the SDK makes a server for every request.
const schemas = Object.fromEntries(Object.entries(tools).map(([name, t]) => [name, fromJsonSchema(t.inputSchema)]));

class InputNeeded {
  constructor(result) {
    this.result = result;
  }
}

/** Runs a catalog function from its start in every round. The answers so far travel in `requestState`. */
async function perform(action, input, context, test, tasks) {
  const { mcpReq } = context;
  const answers = { ...JSON.parse(mcpReq.requestState() ?? "{}"), ...mcpReq.inputResponses };
  const { notify } = test.handler;
  const call = {
    test,
    meta: mcpReq._meta,
    signal: mcpReq.signal,
    notify: mcpReq.notify,
    log: mcpReq.log,
    changed: ({ list, uri }) => (list ? notify[`${list}Changed`]() : notify.resourceUpdated(uri)),
    fail: (...fields) => new ProtocolError(...fields),
    createTask: () => tasks.create(context),
    ask(key, request) {
      if (answers[key]) return answers[key];
      throw new InputNeeded(
        inputRequired({ inputRequests: { [key]: request }, requestState: JSON.stringify(answers) }),
      );
    },
  };
  try {
    return await action(input, call);
  } catch (error) {
    if (error instanceof InputNeeded) return error.result;
    throw error;
  }
}

/** The settings `ttl` and `scope` become the cache hints of every cacheable result. */
function createServer(test) {
  const hint = { ttlMs: Number(test.settings.ttl ?? 0), cacheScope: test.settings.scope ?? "private" };
  const tasks = new TasksExtension(test.tasks, { defaultPollIntervalMs: 20 });
  const mcp = new McpServer(
    { name: "sdk2", version: "2.0.0" },
    {
      capabilities: CAPABILITIES,
      instructions: "For tests",
      cacheHints: Object.fromEntries(CACHEABLE.map((method) => [method, hint])),
      extensions: [tasks],
    },
  );
  for (const [name, { run }] of Object.entries(tools)) {
    mcp.registerTool(name, { inputSchema: schemas[name] }, (args, context) => perform(run, args, context, test, tasks));
  }
  for (const [method, action] of Object.entries(methodsFor(tools))) {
    mcp.server.setRequestHandler(method, ({ params }, context) => perform(action, params, context, test));
  }
  mcp.server.fallbackRequestHandler = (request, context) => perform(extension, request, context, test);
  return mcp;
}

export function start({ legacy = "reject" } = {}) {
  function handle(request, response, message, test) {
    test.tasks ??= new InMemoryTaskStore();
    test.handler ??= createMcpHandler(() => createServer(test), { legacy });
    return toNodeHandler(test.handler)(request, response, message);
  }
  async function stop(tests) {
    for (const { tasks, handler } of tests) {
      tasks?.close();
      await handler?.close();
    }
  }
  return startFront(handle, { stop });
}
