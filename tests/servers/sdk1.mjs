// A server made with @modelcontextprotocol/sdk 1.x: stateful or stateless, answering in SSE or JSON.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { ClientRequestSchema, McpError, ResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { CAPABILITIES, extension, methodsFor, say, TOOLS } from "./catalog.mjs";
import { startFront } from "./front.mjs";

const RETRY_MS = 100;
const jsonSchemaValidator = new AjvJsonSchemaValidator();

const tools = {
  ...TOOLS,
  interrupt: {
    description: "Closes its own stream halfway, so that the client must resume it",
    inputSchema: { type: "object" },
    async run(_, call) {
      call.test.notes.push("interrupted");
      await TOOLS.progress.run({ steps: 1 }, call);
      call.interrupt();
      await sleep(RETRY_MS / 4);
      return say("resumed");
    },
  },
};

/** The SDK's example store orders events by the clock, which mixes up those of one millisecond. */
function createEventStore() {
  const events = [];
  return {
    storeEvent: async (stream, message) => String(events.push({ stream, message }) - 1),
    async replayEventsAfter(lastId, { send }) {
      const { stream } = events[lastId];
      for (let id = Number(lastId) + 1; id < events.length; id++) {
        if (events[id].stream === stream) await send(String(id), events[id].message);
      }
      return stream;
    },
  };
}

function createServer(test) {
  const server = new Server(
    { name: "sdk1", version: "1.0.0" },
    { capabilities: CAPABILITIES, instructions: "For tests", jsonSchemaValidator },
  );
  const subscribed = new Set();
  const callFor = (extra) => ({
    test,
    meta: extra._meta,
    signal: extra.signal,
    notify: extra.sendNotification,
    interrupt: extra.closeSSEStream,
    ask: (_, request) => extra.sendRequest(request, ResultSchema),
    fail: (...fields) => new McpError(...fields),
    async log(level, data) {
      if (server.isMessageIgnored(level, extra.sessionId)) return;
      await extra.sendNotification({ method: "notifications/message", params: { level, data } });
    },
    async changed({ list, uri }) {
      if (list) await server.notification({ method: `notifications/${list}/list_changed` });
      else if (subscribed.has(uri)) await server.sendResourceUpdated({ uri });
    },
  });
  const methods = {
    ...methodsFor(tools),
    "tools/call"({ name, arguments: args = {} }, call) {
      if (!tools[name]) throw call.fail(-32602, `Tool ${name} not found`);
      return tools[name].run(args, call);
    },
    "resources/subscribe": ({ uri }) => (subscribed.add(uri), {}),
    "resources/unsubscribe": ({ uri }) => (subscribed.delete(uri), {}),
  };
  for (const schema of ClientRequestSchema.options) {
    const action = methods[schema.shape.method.value];
    if (action) server.setRequestHandler(schema, ({ params }, extra) => action(params, callFor(extra)));
  }
  server.fallbackRequestHandler = async (request, extra) => extension(request, callFor(extra));
  return server;
}

export function start({ stateful = true, json = false } = {}) {
  const sessions = new Map();
  const sessionOptions = () => ({
    sessionIdGenerator: randomUUID,
    eventStore: json ? undefined : createEventStore(),
    retryInterval: RETRY_MS,
    onsessionclosed: (id) => sessions.delete(id),
  });

  async function connect(response, test) {
    const transport = new StreamableHTTPServerTransport({
      enableJsonResponse: json,
      ...(stateful && { ...sessionOptions(), onsessioninitialized: (id) => sessions.set(id, transport) }),
    });
    if (!stateful) response.on("close", () => transport.close());
    await createServer(test).connect(transport);
    return transport;
  }

  async function handle(request, response, message, test) {
    // The SDK agrees to any revision that it knows. The setting `revision` makes it an older release.
    if (message?.method === "initialize" && test.settings.revision) {
      message.params.protocolVersion = test.settings.revision;
    }
    if (!stateful && request.method !== "POST") return response.writeHead(405, { allow: "POST" }).end();
    const id = request.headers["mcp-session-id"];
    const transport = stateful && id ? sessions.get(id) : await connect(response, test);
    if (!transport) return response.writeHead(404).end("Session not found");
    await transport.handleRequest(request, response, message);
  }

  return startFront(handle, { stop: () => Promise.all([...sessions.values()].map((transport) => transport.close())) });
}
